"""docker-compose.yml, checked by Compose and then run as plain processes."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
import yaml

from ageing.methods.synthesis import Cohort, write_cohort
from tests.installation import Installation, free_port, wait_for
from tests.manual import ROOT
from tests.needs import need

VARIABLES = {
    "SIGSTUDY_URL": "https://signatures.lab.example",
    "SIGSTUDY_SECRET_KEY": secrets.token_hex(32),
    "POSTGRES_PASSWORD": secrets.token_hex(32),
}


def compose_config(variables):
    need(shutil.which("docker-compose"), "docker-compose")
    with tempfile.TemporaryDirectory() as folder:  # away from any .env of the checkout
        shutil.copy(ROOT / "docker-compose.yml", folder)
        Path(folder, ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        command, environment = ["docker-compose", "config"], {"PATH": os.environ["PATH"]}
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    checked = compose_config(VARIABLES)
    assert checked.returncode == 0, checked.stderr
    return yaml.safe_load(checked.stdout)["services"]


@pytest.mark.parametrize("missing", VARIABLES)
def test_no_secret_has_a_default(missing):
    checked = compose_config({name: value for name, value in VARIABLES.items() if name != missing})
    assert checked.returncode != 0
    assert missing in checked.stderr


def test_only_the_web_port_is_published_and_nothing_runs_as_root(services):
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert "127.0.0.1" in str(services["web"]["ports"])
    assert all("healthcheck" in service for service in services.values())
    assert all(service.get("user") or service.get("build") for service in services.values())
    assert "\nUSER sigstudy\n" in (ROOT / "Dockerfile").read_text()


def test_its_commands_run_a_study_with_two_separate_workers(services, tmp_path):
    port = str(free_port())
    with Installation(tmp_path, "postgres") as lab:
        # Only what names another container, or a port or address of this one, is replaced.
        addresses = {name: lab.environment[name] for name in ("DATABASE_URL", "REDIS_URL")}
        assert addresses.keys() < services["web"]["environment"].keys()
        lab.environment = services["web"]["environment"] | addresses | {"SIGSTUDY_DATA_DIR": str(lab.data)}
        assert services["worker"]["environment"] == services["web"]["environment"]

        def local(words):
            return [word.replace("8000", port).replace("0.0.0.0", "127.0.0.1") for word in words]

        def healthy(name):
            program, *arguments = local(services[name]["healthcheck"]["test"][1:])
            command = [sys.executable, *(["-m", program] if program != "python" else []), *arguments]
            return (
                subprocess.run(command, env=os.environ | lab.environment, capture_output=True).returncode == 0
            )

        web = lab.start(*local(services["web"]["command"][1:]))
        wait_for(lambda: "https://signatures.lab.example/accounts/setup/" in web.output(), 60)
        assert healthy("web") and not healthy("worker")
        for number in range(services["worker"]["deploy"]["replicas"]):
            lab.start(
                *services["worker"]["command"][1:], SIGSTUDY_DATA_DIR=str(tmp_path / f"worker-{number}")
            )
        wait_for(lambda: lab.count("runs_worker") == 2)
        assert healthy("worker")
        assert "no issues (0 silenced)" in lab.run("check", "--deploy")

        proxied = {"Host": "signatures.lab.example", "X-Forwarded-Proto": "https"}
        with urlopen(Request(f"http://127.0.0.1:{port}/accounts/login/", headers=proxied)) as answer:
            assert "Secure" in answer.headers["Set-Cookie"]
            assert answer.headers["Strict-Transport-Security"]

        write_cohort(Cohort(subjects=8, sessions=2, signatures=8, forgeries=2), tmp_path / "cohort.zip")
        lab.queue_upload(tmp_path / "cohort.zip")
        busy = set()

        def note_busy_workers():
            busy.update(lab.query("SELECT worker FROM runs_job WHERE state = 'running'"))
            return lab.count("runs_run WHERE kind = 'ageing' AND state = 'done'")

        wait_for(note_busy_workers)
        lab.wait_until_idle()
        assert (len(busy), lab.count("ageing_fit")) == (2, 144)
