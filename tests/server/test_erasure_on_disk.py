"""An erasure reaches the database's own files, and waits quietly while a backup is reading them."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg
import pytest

from ageing.methods.synthesis import Cohort, write_cohort
from tests.installation import wait_for
from tests.server.disk import bytes_on_disk

CODE = "ZQXPLANTED"
PLANT = f"""
from django.db import connection
from sigstudy.studies.models import Subject
Subject.objects.filter(code="SYN001").update(code="{CODE}")
subject = Subject.objects.get(code="{CODE}")
subject.sessions.update(device="{CODE} tablet")
subject.study.signatures.filter(session__subject=subject).update(file="{CODE}.csv")
connection.cursor().execute("ANALYZE" if connection.vendor == "postgresql" else "SELECT 1")
"""
ERASE = f"""
from sigstudy.studies.consent import erase_subject
from sigstudy.studies.models import Subject
erase_subject(Subject.objects.get(code="{CODE}"), None)
"""
# As a worker does every few seconds. Prints each statement that locks the database or one of its tables.
SCRUB = """
from django.db import connection
from django.test.utils import CaptureQueriesContext
from sigstudy.studies.scrubbing import scrub_if_pending
with CaptureQueriesContext(connection) as queries:
    for _ in range(2):
        scrub_if_pending()
print(*(query["sql"] for query in queries if "VACUUM" in query["sql"] or "TRUNCATE" in query["sql"]))
"""


@contextmanager
def long_backup(installation):
    if installation.database_url:
        with psycopg.connect(installation.database_url) as reader:
            reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            reader.execute("SELECT count(*) FROM auth_user")  # it has yet to reach the other tables
            yield
    else:
        with closing(sqlite3.connect(installation.data / "sigstudy.sqlite3")) as reader:
            reader.executescript("BEGIN; SELECT count(*) FROM auth_user")
            yield


def test_an_erasure_waits_for_a_backup_and_then_leaves_no_byte(installation, tmp_path):
    write_cohort(Cohort(subjects=1, sessions=2, signatures=3, forgeries=0), tmp_path / "cohort.zip")
    installation.run("import", tmp_path / "cohort.zip", "--study", "Study", SIGSTUDY_WORKERS="0")
    installation.python(PLANT)
    assert CODE.encode() in bytes_on_disk(installation)
    with long_backup(installation):
        assert installation.python(ERASE + SCRUB).strip() == ""
        assert (installation.data / "scrub.pending").exists()

    def is_scrubbed():
        installation.python(SCRUB)  # other tests' transactions can delay PostgreSQL's
        return not (installation.data / "scrub.pending").exists()

    wait_for(is_scrubbed)
    stored = bytes_on_disk(installation)
    assert CODE.encode() not in stored and b"genuine-01.csv" not in stored


@pytest.mark.parametrize("installation", ["postgres"], indirect=True)
def test_tables_that_the_role_cannot_rewrite_leave_the_erasure_unfinished(installation):
    installation.run("migrate")
    as_another_role = """
from django.db import connection
from sigstudy.studies.scrubbing import note_erasure, scrub, unfinished_erasure
note_erasure()
connection.cursor().execute("SET ROLE pg_write_all_data")
while "failed" not in unfinished_erasure() != "":
    scrub()
print(unfinished_erasure())
"""
    assert "must own its tables" in installation.python(as_another_role)
