"""Unique values show only to those who may see them, and are gone from the disk after a removal."""

import pytest
from django.urls import reverse

from tests.pen.files import plain_csv
from tests.planted import values
from tests.planted.disk import stored_texts
from tests.planted.lab import Lab, table
from tests.planted.story import CODE, NEW_CODE, UNREADABLE, Story


@pytest.fixture
def story(transactional_db):
    """Neither database can be scrubbed inside a transaction."""
    return Story()


def test_after_uploads_tables_edits_a_cancelled_import_and_a_rename_and_then_an_erasure(story):
    story.add_file_alone()
    story.add_table_with_refused_row()
    story.retype_birth_date_and_notes()
    story.cancel_an_import()
    story.leave_tables_waiting()
    story.leave_files_waiting()
    story.rename()
    story.check()
    # The search sees into each way of packing.
    holding = {place for place, text in stored_texts().items() if CODE.lower() in text}
    assert {"runs_resulttable", "runs_cachedpage", "verification_scoreset", "the files' raw bytes"} <= holding
    assert {place for place, text in stored_texts().items() if "okapi" in text} <= {"the files' raw bytes"}
    story.erase()
    story.check()


def test_after_a_withdrawal_and_then_an_erasure(story):
    story.withdraw()
    story.send("sender", {f"{CODE}/3/quoll.csv": plain_csv(5)})
    story.plant(values.name("quoll", "uploader uploads:files"))
    story.check()
    story.erase()
    story.check()


def test_after_undoing_all_that_brought_a_renamed_subject(story):
    alone, cancelled = story.add_file_alone(), story.cancel_an_import()
    story.add_table_with_refused_row()
    story.leave_someone_else_waiting()
    story.rename()
    story.undo(story.folder, story.table, cancelled, alone)
    story.check()


def test_after_a_move_that_empties_a_mistyped_subject(story):
    files = {"QOUKKA/2/late.csv": plain_csv(7), "QOUKKA/2/planigale.csv": UNREADABLE}
    upload = story.add("sender", files)
    mistyped = story.study.subjects.get(code="QOUKKA")
    story.leave_someone_else_waiting()
    story.post("admin", "studies:edit_subject", mistyped, code="QUAKKO")
    story.post("analyst", "studies:exclude", upload.signatures.get(), reason="slipped like an olm")
    story.plant(values.exclusion_reason("like an olm", "analyst results:inputs"))
    with story.removing(
        values.name("QOUKKA", "uploader uploads:new", apart_from="QOUKKA/2/late.csv"),
        values.name("QUAKKO", "uploader studies:subjects"),
        values.name("planigale", "uploader uploads:detail"),
    ):
        story.post("sender", "uploads:move", upload, source=f"session__subject={mistyped.pk}", subject=CODE)
    story.check()


@pytest.mark.parametrize("files", [{"people.csv": table(f"{CODE},,,,,")}, {f"{CODE}/2/b.csv": plain_csv(2)}])
def test_an_upload_that_waits_through_an_undo_does_not_bring_back_an_old_code(db, files):
    lab = Lab(subjects=1)
    first = lab.add("sender", {f"{CODE}/1/a.csv": plain_csv(1)})
    waiting, theirs = lab.send("sender", files), lab.study.subjects.filter(code__in=[CODE, NEW_CODE])
    lab.post("admin", "studies:edit_subject", theirs.get(), code=NEW_CODE)
    lab.post("sender", "uploads:undo", first)
    assert not theirs.exists()
    lab.post("sender", "uploads:pattern", waiting, pattern="{subject}/{session}/*")  # reads it again
    lab.post("sender", "uploads:confirm", waiting)
    assert theirs.get().code == NEW_CODE


def test_the_log_tells_an_identified_export_from_another(db):
    lab = Lab(subjects=1)
    lab.post("admin", "studies:edit_subject", lab.study.subjects.get(), code="SYN001", birth_year=1950)
    url = reverse("results:tables", args=[lab.study.pk])
    assert lab.clients["analyst"].post(url, {"identified": "on"}).status_code == 403
    for ticked in ({}, {"identified": "on"}):
        assert lab.clients["admin"].post(url, ticked).getvalue()
    logged = lab.study.audit_entries.filter(action__endswith="export").order_by("pk")
    assert [(entry.actor, entry.action) for entry in logged] == [
        ("admin", "export"),
        ("admin", "identified export"),
    ]
