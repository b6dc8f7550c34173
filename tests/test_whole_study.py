"""The product's main job, with the real server and workers, in a real browser."""

import csv
import signal
import socket
import time

import pytest
from playwright.sync_api import expect

from tests.browsing import PATIENCE_MS, create_administrator, create_study, open_tab, upload, wait_for_charts
from tests.installation import Installation


def charts_of(page, tab):
    open_tab(page, tab)
    page.locator("figure.chart").first.wait_for(timeout=PATIENCE_MS)
    return wait_for_charts(page)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("installation", ["postgres"], indirect=True)  # test_same_tables.py takes SQLite
def test_svc2004_goes_from_its_zip_to_the_dashboards_and_an_export(installation, page, svc2004_zip):
    installation.serve()
    create_administrator(page, installation.setup_link)
    create_study(page, "SVC2004")
    upload(page, svc2004_zip)
    for count in ("40 subjects", "80 sessions", "1,600 signatures"):
        expect(page.get_by_role("link", name=count)).to_be_visible()

    assert charts_of(page, "Drift") >= 7
    assert charts_of(page, "Error rates") >= 3
    expect(page.get_by_role("main")).to_contain_text("cross-session", ignore_case=True)
    assert charts_of(page, "Eigenspaces") >= 4
    assert charts_of(page, "Template ageing") >= 2
    open_tab(page, "Age groups")
    expect(page.get_by_role("main")).to_contain_text("birth")
    installation.wait_until_idle()
    assert installation.count("ageing_fit WHERE quality != 'failed'") == 1600

    installation.run("export", "SVC2004", "--out", installation.folder / "export")
    signatures = rows_of(installation.folder / "export" / "signatures.csv")
    assert len({row["file"] for row in signatures if float(row["snr_db"]) > 20}) == 1600
    drift = rows_of(installation.folder / "export" / "drift.csv")
    assert {(row["session"], row["n"]) for row in drift if row["parameter"] == "mu"} == {("2", "40")}
    assert not (installation.folder / "export" / "strokes.csv").exists()


def test_the_demo_starts_safely_and_fills_the_age_groups(page, tmp_path):
    with Installation(tmp_path) as installation:
        server = installation.serve("--demo")
        listening = {
            connection.laddr.ip
            for process in server.children(recursive=True)
            for connection in process.net_connections()
            if connection.status == "LISTEN"
        }
        assert listening == {"127.0.0.1"}
        create_administrator(page, installation.setup_link)
        page.get_by_role("link", name="Demo (synthetic)").click(timeout=PATIENCE_MS)
        assert charts_of(page, "Age groups") >= 9
        expect(page.get_by_role("banner")).to_contain_text("Synthetic data")
        expect(page.get_by_role("main")).to_contain_text("n = 28")
        assert page.request.get(installation.setup_link).status == 404
        assert "DEBUG" not in page.request.get(f"{installation.url}/no-such-page/").text()
        files = [installation.data, *installation.data.rglob("*")]
        assert [path for path in files if path.exists() and path.stat().st_mode & 0o077] == []

        for _ in range(2):  # `uv run` passes on a Ctrl+C that the terminal has already sent
            server.send_signal(signal.SIGINT)
            time.sleep(0.02)
        assert server.wait(20) == 0
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", int(installation.url.rpartition(":")[2])))
