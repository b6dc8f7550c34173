"""A study's life on one machine. `.ci/windows` runs it under Wine; other systems have fuller tests."""

import csv
import re
import socket

import psutil

from ageing.methods.synthesis import Cohort, write_cohort
from tests.installation import Installation, wait_for, wait_until_gone
from tests.visitor import Visitor

STUDY = "Žena μ"  # not in any one Windows code page


def test_the_demo_is_served_and_backed_up_and_no_process_outlives_the_server(tmp_path):
    with Installation(tmp_path / "a folder") as laptop:
        laptop.environment["SIGSTUDY_WORKERS"] = "1"  # a second would compile every kernel too
        server = laptop.serve("--demo", "--host", "localhost")
        admin = Visitor(laptop.url)
        admin.create_administrator(laptop.setup_link)
        wait_for(lambda: laptop.count("runs_run WHERE automatic AND state != 'active'") == 2, 600)
        laptop.wait_until_idle()
        for page in ("ageing/drift", "ageing/age-groups", "verification", "verification/template-ageing"):
            assert b"<figure" in admin.get(f"/studies/1/{page}/").body

        admin.post("/backups/")
        name = wait_for(lambda: re.search(rb"sigstudy-auto-[\w-]+\.zip", admin.get("/backups/").body))[0]
        assert admin.post("/backups/download/", "/backups/", name=name).body.startswith(b"PK")

        # Not the system's own helpers, such as a console's host.
        everyone = [child for child in server.children(recursive=True) if "python" in child.cmdline()[0]]
        assert len(everyone) >= 2
        psutil.Process(server.pid).kill()
        wait_until_gone(everyone)
        socket.create_server(("127.0.0.1", int(laptop.url.rpartition(":")[2]))).close()
        assert "Traceback" not in server.output()


def test_a_study_is_imported_exported_backed_up_and_restored(tmp_path):
    write_cohort(Cohort(subjects=4, sessions=2, signatures=10, forgeries=1), tmp_path / "cohört")
    with Installation(tmp_path / "old") as old, Installation(tmp_path / "new") as new:
        assert "84  signatures added" in old.run("import", tmp_path / "cohört", "--study", STUDY)
        old.run("backup", tmp_path / "backup.zip")
        assert "signatures (84)" in new.run("restore", tmp_path / "backup.zip")
        new.run("export", STUDY, "--out", tmp_path / "export")
        new.run("fit", tmp_path / "cohört" / "SYN*", "--out", tmp_path / "fits")  # no shell expands this
    for folder in ("export", "fits"):
        with (tmp_path / folder / "signatures.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        assert len(rows) == 84
        assert rows[0]["file"].endswith("SYN001/1/forgery-01.csv") and float(rows[0]["snr_db"]) > 20
