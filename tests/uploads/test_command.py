import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
from django.core.management import CommandError, call_command

from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.studies.models import Session, Study
from sigstudy.uploads.models import StagedFile
from tests.pen import files
from tests.uploads.sending import filed, signatures


@pytest.fixture
def run_import(tmp_path, transactional_db):
    def run(sent, *options):
        (tmp_path / "data.zip").write_bytes(files.zipped(sent))
        call_command("import", tmp_path / "data.zip", "--study", "New", *options)
        return Study.objects.get(name="New")

    return run


def test_it_creates_the_study_and_names_bad_files(run_import, capsys):
    sent = {"A/1/a.csv": b"# synthetic\n" + files.plain_csv(), "A/1/bad.csv": b"t,x,y\n0,1,oops\n"}
    with pytest.raises(CommandError, match="Left out, as listed above: 1 file") as stopped:
        run_import(sent)
    study = Study.objects.get()
    assert (filed(study), stopped.value.returncode) == ({"A/1/a.csv": ("A", "1", True)}, 3)
    assert study.synthetic
    assert "A/1/bad.csv, line 2: “oops” is not a number" in capsys.readouterr().err
    assert run_import(sent, "--leave-out", "bad*").signatures.count() == 1


@pytest.mark.parametrize(
    ("sent", "answer"),
    [
        (signatures("A_1.csv"), ["--pattern", "{subject}_{session}"]),
        (signatures("a.csv"), ["--subject", "A", "--session", "1"]),
        ({"A/1/a.inkml": b"<ink><trace>0 0,1 2,3 3,5 2,6 0</trace></ink>"}, ["--rate", "50"]),
        ({"s.csv": b"subject,session,date\nA,1,04/03/2020\n"}, ["--dates", "day"]),
    ],
)
def test_what_the_preview_would_ask_is_not_guessed(run_import, capsys, sent, answer):
    with pytest.raises(CommandError):
        run_import(sent)
    assert answer[0] in capsys.readouterr().err
    assert not Session.objects.exists()
    run_import(sent, *answer)
    assert Session.objects.values_list("subject__code", "label").get() == ("A", "1")


def test_a_zip_that_expands_without_bound_leaves_nothing(run_import):
    with pytest.raises(CommandError, match="expands more than"):
        run_import({f"{i}.csv": bytes(20_000_000) for i in range(3)})
    assert not StagedFile.objects.exists()


def test_wildcards_are_expanded_where_the_shell_has_not(transactional_db, tmp_path):
    for name, data in signatures("a1.csv", "a2.csv", "b[1].csv", "b1.csv").items():
        (tmp_path / name).write_bytes(data)
    paths = tmp_path / "a*.csv", tmp_path / "b[1].csv"
    call_command("import", *paths, "--study", "New", "--subject", "A", "--session", "1")
    assert set(filed(Study.objects.get())) == {"a1.csv", "a2.csv", "b[1].csv"}
    with pytest.raises(CommandError, match="does not exist"):
        call_command("import", tmp_path / "c*.csv", "--study", "New")


def test_svc2004_with_its_session_dates(transactional_db, svc2004_zip, test_data, monkeypatch):
    for name in ("ageing", "verification"):  # other tests analyse these files
        monkeypatch.delitem(RUN_KINDS, name)
    for path in (svc2004_zip, test_data / "SVC2004-Task2-sessions.csv"):
        call_command("import", path, "--study", "SVC")
    study = Study.objects.get()
    assert (study.subjects.count(), Session.objects.count(), study.signatures.count()) == (40, 80, 1600)
    assert not Session.objects.filter(date=None).exists()


# The real command in real processes, with small batches, and without the analyses that follow it.
COMMAND = """
import os, django
os.environ["DJANGO_SETTINGS_MODULE"] = "sigstudy.settings"
django.setup()
from django.core.management import execute_from_command_line
from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.uploads.receive import files as staging
for name in [name for name, kind in RUN_KINDS.items() if kind.default_choices]:
    del RUN_KINDS[name]
staging._BATCH_FILES = staging._JOB_FILES = 10
execute_from_command_line()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGKILL")
def test_killed_midway_and_then_run_twice_at_once_it_adds_each_signature_once(tmp_path):
    (tmp_path / "data.zip").write_bytes(
        files.zipped(signatures(*(f"S{i % 9}/1/{i}.csv" for i in range(300))))
    )
    settings = {"SIGSTUDY_DATA_DIR": str(tmp_path), "SIGSTUDY_WORKERS": "0", "SIGSTUDY_WORKER_TIMEOUT": "1"}

    def start():
        arguments = [sys.executable, "-c", COMMAND, "import", tmp_path / "data.zip", "--study", "S"]
        return subprocess.Popen(arguments, env=os.environ | settings)

    def count(table):
        address = f"file:{tmp_path}/sigstudy.sqlite3?mode=ro"
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as database:
            return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
        return 0

    victim = start()
    while not count("studies_storedsignature") and victim.poll() is None:
        time.sleep(0.005)
    victim.send_signal(signal.SIGKILL)
    victim.wait()
    assert 0 < count("studies_storedsignature") < 300

    both = [start(), start()]
    try:
        assert [each.wait(120) for each in both] == [0, 0]
    finally:
        for each in both:
            each.kill()
    tables = ("studies_storedsignature", "studies_ink", "studies_session", "uploads_stagedfile", "runs_job")
    assert [count(table) for table in tables] == [300, 300, 9, 0, 0]
