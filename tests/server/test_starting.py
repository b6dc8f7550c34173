"""Starting and stopping real processes, rightly and wrongly."""

import re
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from django.core.management.base import CommandError

from sigstudy.server.address import Address
from tests.installation import Installation, free_port, wait_for, wait_until_gone
from tests.pen.files import plain_csv
from tests.visitor import Visitor

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and scripts")


@pytest.fixture
def laptop(tmp_path):
    with Installation(tmp_path) as installation:
        installation.environment |= {"SIGSTUDY_WORKERS": "1", "SIGSTUDY_WEB_PROCESSES": "1"}
        yield installation


@pytest.mark.parametrize(
    ("host", "url"), [("localhost", "http://127.0.0.1"), ("0.0.0.0", "http://127.0.0.1")]
)
def test_a_host_becomes_an_address_that_a_browser_can_open(host, url):
    port = free_port()
    assert Address.claim(host, port).url == f"{url}:{port}"


@pytest.mark.parametrize(
    ("host", "port", "cause"),
    [("a..b", 8000, "no name or address"), ("127.0.0.2", 8000, "SIGSTUDY_URL"), ("localhost", 0, "--port")],
)
def test_an_address_that_cannot_work_is_refused_with_its_cause(host, port, cause):
    with pytest.raises(CommandError, match=cause):
        Address.claim(host, port)


@pytest.mark.parametrize("command", ["serve", "import"])
def test_a_worker_that_cannot_start_stops_the_command_with_its_cause(laptop, tmp_path, command):
    (tmp_path / "A/1").mkdir(parents=True)
    (tmp_path / "A/1/a.csv").write_bytes(plain_csv(0))
    options = {"serve": ["--no-browser", "--port", free_port()], "import": [tmp_path / "A", "--study", "S"]}
    output = laptop.run(command, *options[command], status=1, REDIS_URL="nonsense://127.0.0.1")
    assert re.search(r"`sigstudy worker` stopped with status 1, 3 times in a row\. .*nonsense", output)


def test_serve_opens_a_browser_restarts_what_is_killed_and_leaves_nothing_behind(laptop, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {opened}\n')
    browser.chmod(0o755)
    url = f"http://127.0.0.1:{(port := free_port())}"
    server = laptop.start("serve", "--port", port, BROWSER=str(browser))
    redirect = wait_for(lambda: opened.exists() and opened.read_text().strip(), 60)
    link = re.search(r'href="(.*?)"', Path(url2pathname(urlsplit(redirect).path)).read_text())[1]
    assert link in server.output() and "setup" not in redirect
    assert f"To get back in, open {url}/" in server.output()
    Visitor(url).create_administrator(link)

    (web,) = (child for child in server.children() if "web" in child.cmdline())
    orphans = web.children(recursive=True)
    web.kill()
    wait_until_gone(orphans)  # or they would keep the port

    def answers():
        with suppress(OSError):
            return Visitor(url).get("/health/").status == 200

    wait_for(answers, 60)
    everyone = server.children(recursive=True)
    server.send_signal(signal.SIGINT)
    assert server.wait(30) == 0
    wait_until_gone(everyone)
    socket.create_server(("127.0.0.1", port)).close()

    laptop.start("serve", "--port", port, BROWSER=str(browser))
    wait_for(lambda: opened.read_text().splitlines()[1:] == [f"{url}/"], 60)


@pytest.mark.parametrize(
    "mistake",
    ["SIGSTUDY_BACKUP_DAYS=-1", "SIGSTUDY_WORKERS=two", "SIGSTUDY_TIME_ZONE=Mars", "REDIS_URL=127.0.0.1:1"],
)
def test_a_mistake_in_the_environment_is_named_in_one_line(laptop, mistake):
    name, value = mistake.split("=")
    assert re.fullmatch(f"{name} must be .*\n", laptop.run("backup", status=1, **{name: value}))
