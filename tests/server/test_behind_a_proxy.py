"""PostgreSQL, Redis, `web` and `worker` as users meet them: behind the manual's Caddy, with HTTPS."""

import os
import shutil
import ssl
import subprocess
from contextlib import suppress
from functools import partial
from http.client import HTTPSConnection
from urllib.request import HTTPSHandler

import pytest

from ageing.methods.synthesis import Cohort, write_cohort
from tests.browsing import create_study, log_in, upload
from tests.installation import Installation, free_port, wait_for
from tests.manual import ROOT, blocks
from tests.needs import need
from tests.server.disk import bytes_on_disk
from tests.visitor import PASSWORD, Visitor

# A certificate of its own making, which it installs nowhere, and no port but the site's.
CADDY_OPTIONS = """{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
    storage file_system %s
}
"""


class FromAddress(HTTPSHandler):
    def __init__(self, address, authority):
        super().__init__()
        self.address, self.context = address, ssl.create_default_context(cafile=authority)

    def https_open(self, request):
        connect = partial(HTTPSConnection, source_address=(self.address, 0), context=self.context)
        return self.do_open(connect, request)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    need(shutil.which("caddy"), "an HTTPS proxy: put caddy on the PATH")
    folder, port = tmp_path_factory.mktemp("lab"), free_port()
    with Installation(folder, "postgres") as lab:
        lab.url = f"https://localhost:{free_port()}"
        lab.environment |= {"SIGSTUDY_URL": lab.url, "SIGSTUDY_WEB_PROCESSES": "1"}
        (site,) = blocks(ROOT / "docs/lab-server.md", "caddyfile")
        site = site.replace("signatures.lab.example", lab.url).replace(":8000", f":{port}")
        (folder / "Caddyfile").write_text(CADDY_OPTIONS % (folder / "caddy") + site)
        at_home = os.environ | {"XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
        caddy = subprocess.Popen(["caddy", "run"], cwd=folder, env=at_home, stderr=subprocess.DEVNULL)
        lab.callback(caddy.wait)
        lab.callback(caddy.kill)
        web = lab.start("web", "--port", port)
        lab.visitor = lambda address: Visitor(
            lab.url, FromAddress(address, folder / "caddy/pki/authorities/local/root.crt")
        )

        def answers():
            with suppress(OSError):
                return "/setup/" in web.output() and lab.visitor("127.0.0.1").get("/health/").status == 200

        wait_for(answers, 90)
        lab.visitor("127.0.0.1").create_administrator(web.output().split()[-1])
        yield lab


def test_failed_logins_lock_a_username_out_at_their_own_address_only(lab):
    def try_password(password, address, claimed="192.0.2.1"):
        headers = {"X-Forwarded-For": claimed}
        return lab.visitor(address).post(
            "/accounts/login/", None, headers, username="admin", password=password
        )

    guesses = [try_password("wrong", "127.0.0.2", f"192.0.2.{n}").status for n in range(5)]
    assert guesses == [200, 200, 200, 200, 429]
    assert try_password(PASSWORD, "127.0.0.2", claimed="127.0.0.3").status == 429
    assert try_password(PASSWORD, "127.0.0.3").url == f"{lab.url}/"


@pytest.mark.parametrize("page", [{"ignore_https_errors": True}], indirect=True, ids=["browser"])
def test_an_upload_outlasts_a_killed_redis_and_an_erasure_leaves_no_byte(lab, page, tmp_path):
    write_cohort(Cohort(subjects=3, sessions=2, signatures=4, forgeries=1), tmp_path / "cohort.zip")
    lab.start("worker", SIGSTUDY_DATA_DIR=str(tmp_path / "another machine"))
    log_in(page, lab.url, "admin")
    create_study(page, "Study")
    wait_for(lambda: lab.count("runs_worker"))

    lab.redis.kill()
    upload(page, tmp_path / "cohort.zip")
    lab.redis.start()
    lab.wait_until_idle()
    assert lab.count("studies_storedsignature") == lab.count("ageing_fit") == 27

    page.goto(f"{lab.url}/studies/1/verification/")
    with page.expect_download():
        page.get_by_role("button", name="SVG").first.click()
    page.get_by_text("kept", exact=True).wait_for()

    page.get_by_role("link", name="Backups").click()
    page.get_by_role("button", name="Back up now").click()
    page.get_by_role("heading", name="The last backup was made").wait_for()
    earlier = set((lab.data / "backups").glob("*.zip"))
    ((subject, points),) = lab.query(
        "SELECT u.id, points FROM studies_subject u, studies_ink JOIN studies_storedsignature s"
        " ON s.id = signature_id WHERE code = 'SYN002' AND file = 'SYN002/1/genuine-01.csv'"
    )
    traces = [b"SYN002", points[len(points) // 2 :][:24], points[len(points) // 3 :][:24]]
    assert sum(trace in bytes_on_disk(lab) for trace in traces) >= 2  # one may straddle two pages

    page.goto(f"{lab.url}/studies/1/subjects/{subject}/erase/")
    page.get_by_label("to confirm").fill("SYN002")
    page.get_by_role("button", name="Erase").click()
    wait_for(lambda: not (lab.data / "scrub.pending").exists(), 90)
    lab.wait_until_idle()
    stored = bytes_on_disk(lab)
    assert not any(trace in stored for trace in traces) and b"SYN001" in stored
    assert earlier and not any(path.exists() for path in earlier)
    wait_for(lambda: list((lab.data / "backups").glob("*.zip")), 60)
