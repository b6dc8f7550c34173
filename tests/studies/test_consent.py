import io
import sqlite3
import zipfile
import zlib
from contextlib import closing

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client
from django.urls import reverse

from sigstudy.runs.jobs import run_next_job
from sigstudy.runs.models import CachedPage, ResultTable
from sigstudy.runs.rules import default_run, default_runs, keep_run, request_run
from sigstudy.runs.storage import load_table
from sigstudy.studies.consent import erase_subject
from sigstudy.studies.models import Ink, Study
from sigstudy.studies.scrubbing import scrub_if_pending
from tests.factories import make_member, make_study, run_jobs
from tests.site import NEEDS, make_site
from tests.uploads.sending import Sender
from verification.decisions.enrolling import enrol
from verification.methods import Scores
from verification.models import Alignments
from verification.steps import scoring

CODE = "SYN002"


@pytest.fixture
def study(db):
    study = make_study(subjects=4, signatures=6)
    run_jobs()
    return study


@pytest.fixture
def admin(study):
    client = Client()
    client.force_login(make_member(study, "admin", sees_ink=True))
    return client


def act(client, action, subject, **data):
    return client.post(reverse(f"studies:{action}", args=[subject.study_id, subject.pk]), data)


def everything_stored():
    rows = [str(list(table.objects.values())) for table in apps.get_models() if table is not Ink]
    packed = [each.data for model in (ResultTable, CachedPage) for each in model.objects.all()]
    return " ".join(rows + [str(zlib.decompress(data, 32 + zlib.MAX_WBITS)) for data in packed])


def test_withdrawal_takes_a_subject_out_of_new_analyses_and_exports_at_once(study, admin):
    earlier, subject = default_run(study, "ageing"), study.subjects.get(code=CODE)
    keep_run(earlier)
    manual = request_run(study, "ageing", earlier.settings, None, seed=1)
    run_next_job("worker")  # it has taken its inputs
    act(admin, "withdraw", subject)
    export = reverse("results:tables", args=[study.pk])
    assert admin.post(export).status_code == 302
    run_jobs()

    manual.refresh_from_db()
    assert manual.state == "cancelled"
    for run in default_runs(study):
        assert run.inputs["left_out"]["consent withdrawn"] == 13
        assert CODE not in admin.get(reverse("results:inputs", args=[study.pk, run.pk])).text
    archive = zipfile.ZipFile(io.BytesIO(admin.post(export, {"with_ink": "on"}).getvalue()))
    assert [name for name in archive.namelist() if CODE.encode() in archive.read(name)] == []
    assert "consent withdrawn" not in set(load_table(earlier, "inputs")["left_out"])

    act(admin, "restore_consent", subject)
    run_jobs()
    assert default_run(study, "ageing").summary == earlier.summary


def test_erasure_needs_the_code_typed_and_leaves_a_receipt_without_content(study, admin):
    subject, earlier = study.subjects.get(code=CODE), default_run(study, "verification")
    study.runs.update(kept=True)
    theirs = set(study.signatures.filter(session__subject=subject).values_list("pk", flat=True))
    enrol(subject, study.signatures.filter(pk__in=theirs, genuine=True), None)
    act(admin, "edit_subject", subject, code=CODE, hand="both")
    run_jobs()
    act(admin, "erase_subject", subject, confirmation="SYN001")
    assert CODE in everything_stored()

    act(admin, "erase_subject", subject, confirmation=CODE)
    assert CODE not in everything_stored()
    assert not Alignments.objects.exists()
    affected = study.runs.filter(state="done").count()
    assert study.audit_entries.last().detail == f"Signatures erased: 13. Analyses affected: {affected}."
    marked = study.runs.get(pk=earlier.pk)
    assert (marked.stripped, marked.summary) == ("erasure", earlier.summary)

    run_jobs()
    scored = {row[1] for stored in study.score_sets.all() for row in Scores.from_bytes(stored.data)}
    assert scored and not scored & theirs
    assert [run.inputs["subjects"] for run in default_runs(study)] == [3, 3]


def test_a_job_that_is_running_cannot_bring_an_erased_subject_back(db, monkeypatch):
    study, score = make_study(subjects=4, signatures=6), scoring._score

    def erase_meanwhile(*arguments):
        result = score(*arguments)
        if arguments[1].subject == "SYN004" and (subject := study.subjects.filter(code=CODE).first()):
            erase_subject(subject, None)
        return result

    monkeypatch.setattr(scoring, "_score", erase_meanwhile)
    run_jobs()
    assert study.subjects.count() == 3
    assert CODE not in everything_stored()


def test_every_page_still_opens_after_an_erasure(db, admin_client):
    site = make_site()
    erase_subject(site.study.subjects.get(code=CODE), None)
    for name in NEEDS:
        assert admin_client.get(site.url(name)).status_code < 500, name


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("erased", ["subject", "study", "subject, during a backup"])
def test_the_erased_bytes_are_gone_from_the_data_folder(study, admin, settings, erased):
    subject = study.subjects.get(code=CODE)
    inks = list(Ink.objects.filter(signature__session__subject=subject))
    staged = inks[0].original + b"9.99,12.3456,65.4321,100,10,50\n"
    Sender(study, make_member(study, "uploader")).send({f"{CODE}/3/new.csv": staged})
    settings.UPGRADE_COPIES_DIR.mkdir(exist_ok=True)
    (settings.UPGRADE_COPIES_DIR / "before-migration.sqlite3").write_bytes(inks[0].original)
    (settings.FILE_UPLOAD_TEMP_DIR / "interrupted.upload").write_bytes(staged)
    pieces = [CODE.encode(), str(subject.birth_date).encode(), b"12.3456,65.4321"]
    pieces += [
        bytes(blob[start : start + 48])
        for ink in inks
        for blob in (ink.original, ink.points)
        for start in (500, 1500)
    ]

    def pieces_on_disk():
        stored = b"".join(path.read_bytes() for path in settings.DATA_DIR.rglob("*") if path.is_file())
        return sum(piece in stored for piece in pieces)

    assert pieces_on_disk() > 0.9 * len(pieces)  # a few straddle two pages
    if erased == "study":
        admin.post(reverse("studies:erase", args=[study.pk]), {"confirmation": study.name})
    elif erased == "subject":
        act(admin, "erase_subject", subject, confirmation=CODE)
    else:
        connection.cursor().execute("PRAGMA busy_timeout = 50")
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
            reader.executescript("BEGIN; SELECT count(*) FROM studies_ink")
            assert act(admin, "erase_subject", subject, confirmation=CODE).status_code == 302
            assert pieces_on_disk() > 0
        scrub_if_pending()  # as each worker does every few seconds
        connection.close()  # the next has the usual timeout
    assert pieces_on_disk() == 0
    assert Study.objects.exists() == (erased != "study")
