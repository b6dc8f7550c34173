"""Real processes are killed, starved and confused; each signature must end up there once, with one fit."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from ageing.methods.synthesis import Cohort, write_cohort
from tests.installation import (
    SETUPS,
    Installation,
    kill_with_children,
    postgres_admin,
    wait_for,
    wait_until_gone,
)
from tests.needs import need

COHORT = Cohort(subjects=10, sessions=2, signatures=10, forgeries=2)
SIGNATURES = 220

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.fixture(autouse=True)
def quick_recovery(monkeypatch):
    monkeypatch.setenv("SIGSTUDY_WORKER_TIMEOUT", "3")


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    path = tmp_path_factory.mktemp("cohort") / "cohort.zip"
    write_cohort(COHORT, path)
    return path


def assert_complete(installation, failed=0):
    installation.wait_until_idle()
    tables = ["studies_storedsignature", "studies_ink", "ageing_fit", "uploads_stagedfile", "runs_job"]
    assert [installation.count(table) for table in tables] == [SIGNATURES, SIGNATURES, SIGNATURES, 0, 0]
    assert installation.count("ageing_fit WHERE quality = 'failed'") == failed
    assert {"ageing", "verification"} <= {kind for (kind,) in installation.query("SELECT kind FROM runs_run")}


def catch_at_work(installation, parent, step):
    """Freezes the workers of `parent` at a moment when one holds a job of that step, and returns them."""

    def frozen_mid_job():
        workers = [
            child for child in parent.children() if child.status() != "zombie" and "worker" in child.cmdline()
        ]
        for worker in workers:
            worker.suspend()
        if installation.count(f"runs_job WHERE state = 'running' AND step LIKE '%{step}%'"):
            return workers
        for worker in workers:
            worker.resume()
        return None

    wait_for(lambda: installation.count(f"runs_job WHERE state != 'waiting' AND step LIKE '%{step}%'"))
    return wait_for(frozen_mid_job, 30)


def test_killing_the_workers_and_then_the_server_loses_nothing(installation, cohort):
    server = installation.serve()
    installation.queue_upload(cohort)
    for worker in catch_at_work(installation, server, "uploads.commit.steps"):
        worker.kill()  # `serve` starts others
    catch_at_work(installation, server, "fit_batch")
    kill_with_children(server)
    assert installation.count("ageing_fit") < SIGNATURES

    if installation.redis:
        installation.redis.kill()
        installation.redis.start()
    else:
        (installation.data / "queue" / "0_torn.sigstudy.msg").touch()
    server = installation.serve()
    assert_complete(installation)

    children = server.children(recursive=True)
    server.kill()
    wait_until_gone(children)


def test_a_killed_import_is_finished_by_two_people_at_once(installation, cohort):
    installation.run("migrate")
    victim = installation.start("import", cohort, "--study", "Study")
    catch_at_work(installation, victim, "uploads.commit.steps")
    kill_with_children(victim)
    both = [installation.start("import", cohort, "--study", "Study", SIGSTUDY_WORKERS="1") for _ in range(2)]
    assert [each.wait(240) for each in both] == [0, 0], [each.output() for each in both]
    assert_complete(installation)


def test_lost_and_repeated_messages_and_a_poisonous_signature_harm_nothing_else(installation, cohort):
    server = installation.serve()
    repeat = "from sigstudy.runs.broker import send_wake_ups; send_wake_ups(20)"
    installation.queue_upload(cohort, then=repeat)
    workers = catch_at_work(installation, server, "uploads.commit.steps")
    if installation.redis:
        installation.redis.kill()
        installation.redis.start()
    else:
        for message in (installation.data / "queue").glob("*.msg"):
            message.unlink()
    for worker in workers:
        worker.resume()
    assert_complete(installation)

    installation.python(
        """
from ageing.models import Fit
from sigstudy.studies.changes import changing
from sigstudy.studies.models import Ink, Study
with changing(Study.objects.get()):
    Ink.objects.filter(signature__file="SYN009/2/genuine-03.csv").update(points=b"poison")
    Fit.objects.filter(signature__session__subject__code="SYN009").delete()
"""
    )
    assert_complete(installation, failed=1)


@contextmanager
def small_disk(folder):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]
    can_mount = shutil.which("mount") and subprocess.run(mount, capture_output=True).returncode == 0
    need(can_mount, "a disk to fill: run as root on Linux")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def tablespace(folder):
    folder.mkdir()
    with postgres_admin() as admin:
        shutil.chown(folder, "postgres")
        admin.execute(f"CREATE TABLESPACE sigstudy_test_{os.getpid()} LOCATION '{folder}'")
        try:
            yield f"TABLESPACE sigstudy_test_{os.getpid()}"
        finally:
            admin.execute(f"DROP TABLESPACE sigstudy_test_{os.getpid()}")


@pytest.mark.parametrize("setup", SETUPS)
def test_a_full_disk_gives_a_clear_error_and_the_upload_succeeds_later(setup, cohort):
    with ExitStack() as stack:
        # Not under pytest's folder, which PostgreSQL may not enter.
        outer = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        outer.chmod(0o755)
        disk = stack.enter_context(small_disk(outer / "disk"))
        options = stack.enter_context(tablespace(disk / "tables")) if setup == "postgres" else ""
        installation = stack.enter_context(Installation(disk, setup, options))
        installation.run("migrate")
        # Room for the upload to arrive, but not to be stored beside its staged copy.
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - 3 * cohort.stat().st_size))
        output = installation.run("import", cohort, "--study", "Study", status=1)
        assert "disk is full" in output.partition("CommandError")[2]

        (disk / "ballast").unlink()
        installation.run("import", cohort, "--study", "Study")
        tables = ["studies_storedsignature", "studies_ink", "ageing_fit"]
        assert [installation.count(table) for table in tables] == [SIGNATURES] * 3
