import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from ageing.methods.synthesis import Cohort, write_cohort
from tests.installation import SETUPS, Installation, free_port, kill_with_children, wait_for
from tests.manual import ROOT, blocks

RELEASED = ROOT / "tests/server/released/0.1.0.zip"

# A digest of every row that a backup must carry. A backup adds an audit entry, and a restore a name.
DIGEST = """
import hashlib, json
from django.apps import apps
from sigstudy.server.backup import TRANSIENT
from sigstudy.server.database import is_own_app
tables = [t for t in apps.get_models(include_auto_created=True) if is_own_app(t._meta.app_label)]
for table in [apps.get_model("auth.User"), *(t for t in tables if t._meta.label_lower not in TRANSIENT)]:
    rows = table.objects.exclude(action="backup") if table.__name__ == "AuditEntry" else table.objects
    rows = rows.filter(pk=0) if table.__name__ == "Installation" else rows
    text = json.dumps(list(rows.order_by("pk").values()), sort_keys=True, default=repr)
    print(table.__name__, rows.count(), hashlib.sha256(text.encode()).hexdigest())
"""
FURNISH = """
from django.contrib.auth.models import User
from sigstudy.server.models import Installation
from sigstudy.studies.models import Study
from verification.decisions.enrolling import enrol
study, user = Study.objects.get(), User.objects.create_user("analyst", password="a password")
study.memberships.create(user=user, role="analyst", last_day="2999-01-01")
subject = study.subjects.first()
enrol(subject, study.signatures.filter(session__subject=subject, genuine=True)[:5], user)
study.signatures.order_by("pk").last().delete()
Installation.own_name()
"""
NEXT_ID = """
from sigstudy.studies.models import StoredSignature
copy = StoredSignature.objects.first()
copy.pk, copy.digest = None, "another"
copy.save()
print(copy.pk)
"""


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("laptop")
    write_cohort(Cohort(subjects=3, sessions=2, signatures=5, forgeries=1), folder / "cohort.zip")
    with Installation(folder) as installation:
        installation.run("import", folder / "cohort.zip", "--study", "Study", SIGSTUDY_WORKERS="0")
        installation.python(FURNISH)
        with closing(sqlite3.connect(installation.data / "sigstudy.sqlite3", isolation_level=None)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            writer.execute("DELETE FROM studies_ink")  # another process is halfway through a change
            backup = installation.start("backup", folder / "backup.zip")
            wait_for((folder / "backup.zip").exists, 30)
            writer.execute("ROLLBACK")
        assert backup.wait(30) == 0, backup.output()
        installation.digest = installation.python(DIGEST)
        yield installation


@pytest.mark.parametrize("setups", [["sqlite"], SETUPS[::-1]], ids=" to ".join)
def test_a_backup_restores_every_row(laptop, tmp_path, setups):
    backup = laptop.folder / "backup.zip"
    assert "Ink 32 " in laptop.digest
    assert backup.stat().st_mode & 0o077 == 0
    for setup in setups:
        with Installation(tmp_path / setup, setup) as other:
            other.run("restore", backup)
            backup = tmp_path / f"{setup}.zip"
            other.run("backup", backup)
            assert other.python(DIGEST + NEXT_ID) == laptop.digest + "34\n"  # 33 was given out, then deleted
            assert other.count("server_installation") == 2 + setups.index(setup)


def test_a_restore_never_overwrites(laptop):
    assert "never overwrites" in laptop.run("restore", laptop.folder / "backup.zip", status=1)


def test_a_damaged_backup_loads_nothing(laptop, tmp_path):
    with (
        zipfile.ZipFile(laptop.folder / "backup.zip") as whole,
        zipfile.ZipFile(tmp_path / "cut.zip", "w") as cut,
    ):
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: -100 if "fit" in name else None])
    with Installation(tmp_path) as other:
        assert "is damaged" in other.run("restore", tmp_path / "cut.zip", status=1)
        assert other.count("auth_user") == other.count("studies_study") == 0


def test_a_backup_of_an_older_schema_is_migrated_on_restore_and_sqlite_is_copied_first(tmp_path):
    with Installation(tmp_path / "old") as old, Installation(tmp_path / "new") as new:
        old.run("migrate", "studies")  # as a release that had no other tables would have left it
        old.python(
            "from pathlib import Path; from sigstudy.server.backup import write_backup\n"
            "from sigstudy.studies.models import Study; Study.objects.create(name='Old')\n"
            f"write_backup(Path({str(tmp_path / 'old.zip')!r}))"
        )
        new.run("restore", tmp_path / "old.zip")
        assert (new.query("SELECT name FROM studies_study"), new.count("ageing_fit")) == ([("Old",)], 0)

        assert "The database was upgraded" in old.serve().output()
        (copy,) = (old.data / "backups").iterdir()
        with closing(sqlite3.connect(copy)) as earlier:
            assert earlier.execute("SELECT name FROM studies_study").fetchall() == [("Old",)]
            assert not earlier.execute("SELECT * FROM sqlite_master WHERE name = 'ageing_fit'").fetchall()

        old.query(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('runs', '0999_future', '2999-01-01')"
        )
        assert "newer sigstudy" in old.run("serve", status=1)


def test_a_new_apps_tables_enter_backups_by_themselves(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/__init__.py").touch()
    (tmp_path / "notes/models.py").write_text("from django.db import models\nclass Note(models.Model): pass")
    (tmp_path / "with_notes.py").write_text("from sigstudy.settings import *\nINSTALLED_APPS += ['notes']")
    with_notes = ["--settings", "with_notes", "--pythonpath", tmp_path]
    with Installation(tmp_path / "old") as old, Installation(tmp_path / "new") as new:
        old.run("makemigrations", "notes", *with_notes)
        old.run("migrate", *with_notes)
        old.query("INSERT INTO notes_note VALUES (7)")
        old.run("backup", tmp_path / "backup.zip", *with_notes)
        new.run("restore", tmp_path / "backup.zip", *with_notes)
        assert new.query("SELECT id FROM notes_note") == [(7,)]


# Stops for good in the middle of the tables, or between the last row and the file's name.
STALL = """
import shutil, time
from pathlib import Path
from sigstudy.server import backup
def stall(*arguments):
    print("stalled", flush=True)
    time.sleep(600)
{} = stall
backup.write_backup(Path({!r}))
"""


@pytest.mark.parametrize(("where", "left"), [("backup._last_id", 0), ("shutil.copyfileobj", 1)])
def test_a_killed_backup_spares_the_last_good_one_and_leaves_no_copy_for_long(laptop, tmp_path, where, left):
    (good := tmp_path / "study-data.zip").write_text("the last good backup")
    victim = laptop.start("shell", "--command", STALL.format(where, str(good)))
    wait_for(lambda: "stalled" in victim.output(), 60)
    kill_with_children(victim)
    assert (len(list(tmp_path.iterdir())), good.read_text()) == (1 + left, "the last good backup")
    assert list((laptop.data / "tmp").iterdir()) == []
    if left:
        laptop.run("backup", tmp_path)
        assert [path.suffix for path in tmp_path.iterdir()] == [".zip", ".zip"]


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_the_manuals_nightly_command_writes_a_private_file_or_spares_the_last(laptop, tmp_path):
    (nightly,) = (each for each in blocks(ROOT / "docs/lab-server.md", "sh") if "nightly.zip" in each)
    command = nightly.replace("docker compose exec --no-TTY web", f"{sys.executable} -m")

    def run(**environment):
        shell = ["sh", "-c", f"umask 022; {command}"]
        return subprocess.run(
            shell, cwd=tmp_path, env=os.environ | laptop.environment | environment
        ).returncode

    assert run() == 0
    assert run(DATABASE_URL=f"postgres://nobody@127.0.0.1:{free_port()}/nothing") != 0
    (backup,) = tmp_path.iterdir()
    assert (backup.name, backup.stat().st_mode & 0o077) == ("nightly.zip", 0)
    assert backup.read_bytes().startswith(b"PK") and zipfile.ZipFile(backup).testzip() is None


# What SQLite takes, and PostgreSQL by itself does not.
UNUSUAL = """
from sigstudy.studies.models import Study
study = Study.objects.get()
study.signatures.update(number=202701021150)
study.runs.update(seed=2**40, title="long " * 100, error="a\\0b")
study.runs.update(summary={"a\\0": ["\\ud800", "\\\\u0000 𝜇"]})
"""
UNUSUAL_AS_STORED = """
from sigstudy.runs.models import Run
from sigstudy.studies.models import StoredSignature
run = Run.objects.first()
print(ascii([StoredSignature.objects.first().number, run.seed, len(run.title), run.error, run.summary]))
"""


def test_postgresql_accepts_and_restores_whatever_sqlite_accepts(tmp_path):
    expected = ascii([202701021150, 2**40, 500, "a\ufffdb", {"a\ufffd": ["\ufffd", "\\u0000 𝜇"]}])
    with zipfile.ZipFile(RELEASED) as released, zipfile.ZipFile(tmp_path / "old.zip", "w") as old:
        columns = json.loads(released.read("manifest.json"))["tables"]["studies.storedsignature"]["columns"]
        for name in released.namelist():
            lines = released.read(name).decode().splitlines()
            if name == "studies.storedsignature.jsonl":
                rows = (dict(zip(columns, json.loads(line), strict=True)) for line in lines)
                lines = [json.dumps(list((row | {"number": 202701021150}).values())) for row in rows]
            old.writestr(name, "\n".join(lines))
    with (
        Installation(tmp_path / "laptop") as laptop,
        Installation(tmp_path / "lab", "postgres") as lab,
        Installation(tmp_path / "older lab", "postgres") as older_lab,
    ):
        laptop.run("restore", RELEASED)
        laptop.python(UNUSUAL)
        laptop.run("backup", tmp_path / "laptop.zip")
        lab.run("restore", tmp_path / "laptop.zip")
        assert lab.python(UNUSUAL_AS_STORED).strip() == expected

        older_lab.run("restore", tmp_path / "old.zip")
        assert older_lab.query("SELECT DISTINCT number FROM studies_storedsignature") == [(202701021150,)]
        assert older_lab.python(UNUSUAL + UNUSUAL_AS_STORED).strip() == expected


def test_a_mistyped_data_folder_or_target_replaces_no_backup(laptop, tmp_path):
    (good := tmp_path / "nightly.zip").write_text("good")
    assert "right data folder" in laptop.run(
        "backup", good, status=1, SIGSTUDY_DATA_DIR=str(tmp_path / "typo")
    )
    assert "no folder" in laptop.run("backup", f"{tmp_path}/usb/", status=1)
    assert good.read_text() == "good"
