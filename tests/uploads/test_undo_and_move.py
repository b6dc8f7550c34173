"""Undo and move leave the study as if the mistake had not happened."""

import json
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from sigstudy.runs.jobs import run_next_job
from sigstudy.runs.rules import default_runs
from sigstudy.studies import scrubbing
from sigstudy.studies.consent import erase_subject, set_withdrawn
from sigstudy.studies.models import Session, Study
from sigstudy.uploads.preview.steps import correct
from sigstudy.uploads.receive import files as receiving
from tests.factories import export, make_member, run_jobs
from tests.pen import files
from tests.uploads.sending import Sender, filed, signatures, statuses
from verification.methods import Design
from verification.models import Enrolment
from verification.runs import request_evaluation


def edit_subject(admin, code, **typed):
    subject = admin.study.subjects.get(code=code)
    admin.client.post(
        reverse("studies:edit_subject", args=[admin.study.pk, subject.pk]), {"code": code, **typed}
    )
    run_jobs()


def rename(admin, code, new_code):
    subject = admin.study.subjects.get(code=code)
    admin.client.post(reverse("studies:edit_subject", args=[admin.study.pk, subject.pk]), {"code": new_code})


def sign(sender, session, seed, device):
    document = {"strokes": json.loads(files.every_layout(seed)["pad.json"][1]), "device": device}
    sender.client.post(
        sender.url("capture", session), {"file": SimpleUploadedFile("a", json.dumps(document).encode())}
    )
    return sender.study.uploads.latest("pk")


def everything_of(code, study):
    return f"session__subject={study.subjects.get(code=code).pk}"


def codes(study):
    return sorted(study.subjects.values_list("code", flat=True))


def test_a_move_takes_no_date_or_device_from_the_wrong_subject(study, student):
    student.add(
        signatures("A/1/a.csv", "B/1/b.csv") | {"v.csv": b"subject,session,date,device\nA,2,2020-01-01,X\n"}
    )
    upload = student.add(signatures("A/2/c.csv", first_seed=5))
    student.post("move", upload, source=everything_of("A", study), subject="B")
    second = Session.objects.filter(label="2").order_by("subject__code")
    assert list(second.values_list("date", "device")) == [(date(2020, 1, 1), "X"), (None, "")]


def test_a_pads_device_goes_with_its_signature(study, student):
    student.add(signatures("A/1/a.csv", "B/1/b.csv"))
    upload = sign(student, Session.objects.first(), 3, "pen")
    student.post("move", upload, source=everything_of("A", study), subject="B")
    assert list(Session.objects.order_by("pk").values_list("device", flat=True)) == ["", "pen"]


def test_a_subject_that_moves_empty_goes_whichever_upload_made_it(study, student):
    uploads = [student.add(signatures(f"typo/{n}/a.csv", first_seed=n)) for n in (1, 2)]
    for upload in uploads:
        student.post("move", upload, source=everything_of("typo", study), subject="A")
    assert codes(study) == ["A"]
    stripped = study.runs.filter(kind="ageing").order_by("pk").values_list("stripped", flat=True)
    assert list(stripped) == ["superseded", "superseded", "move", ""]


def test_an_emptied_subject_whom_a_table_names_stays_and_the_page_says_why(study, student):
    upload = student.add(signatures("A/1/a.csv") | {"people.csv": b"subject,sex\nA,f\n"})
    student.post("move", upload, source=everything_of("A", study), subject="B")
    assert "A has no signatures now, but stays" in student.page(upload)
    assert list(Session.objects.values_list("subject__code", flat=True)) == ["B"]


def test_a_move_asks_before_it_creates_a_look_alike(study, student):
    upload = student.add(signatures("P07/1/a.csv", "B/1/b.csv"))
    asked = {"source": everything_of("B", study), "subject": "p7"}
    assert "There is no subject p7. Did you mean P07?" in student.post("move", upload, **asked).text
    assert codes(study) == ["B", "P07"]
    student.post("move", upload, **asked, create="on")
    assert codes(study) == ["P07", "p7"]


def test_one_signature_is_refiled_from_its_page(study, student):
    upload = student.add(signatures("A/1/a.csv", "A/1/b.csv"))
    stray = study.signatures.get(file="A/1/b.csv")
    query = f"?signature={stray.pk}"
    assert student.url("move", upload) + query in student.client.get(stray.get_absolute_url()).text
    student.post("move", upload, query=query, source=f"pk={stray.pk}", subject="B", session="2")
    assert filed(study) == {"A/1/a.csv": ("A", "1", True), "A/1/b.csv": ("B", "2", True)}


def test_withdrawal_reaches_runs_that_held_someone_under_anothers_code(study, admin):
    upload = admin.add(signatures("A/1/a.csv", "A/1/b.csv"))
    before = default_runs(study)[0]
    stray = study.signatures.first().pk
    admin.post("move", upload, query=f"?signature={stray}", source=f"pk={stray}", subject="B")
    admin.client.post(reverse("studies:withdraw", args=[study.pk, study.subjects.get(code="B").pk]))
    assert not study.runs.get(pk=before.pk).has_results


def test_undoing_a_synthetic_upload_makes_the_study_real_again(study, student):
    student.add(signatures("A/1/a.csv"))
    upload = student.add({"B/1/b.csv": b"# synthetic\n" + files.plain_csv(1)})
    assert Study.objects.get().synthetic
    student.post("undo", upload)
    assert not Study.objects.get().synthetic
    assert "synthetic" not in export(Study.objects.get())["drift.csv"]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2), (0, 2, 1)])
def test_tables_are_undone_in_any_order(study, admin, order):
    said = ["female", "male", "male"]
    uploads = dict(enumerate(admin.add({"s.csv": f"subject,sex\nA,{sex}\n".encode()}) for sex in said))
    for undone in order:
        admin.post("undo", uploads.pop(undone))
        assert list(study.subjects.values_list("sex", flat=True)) == [said[left] for left in uploads][-1:]


def test_the_device_stays_while_a_pad_signature_does(study, student):
    student.add(signatures("A/1/a.csv"))
    uploads = [sign(student, Session.objects.get(), seed, "mouse") for seed in (1, 2)]
    for upload, device in zip(uploads, ("mouse", ""), strict=True):
        student.post("undo", upload)
        assert Session.objects.get().device == device


def test_what_was_typed_outlives_the_upload_and_returns_after_a_table(study, admin):
    upload = admin.add(signatures("A/1/a.csv", "B/1/b.csv"))
    edit_subject(admin, "A", birth_date="1951-03-04")
    rename(admin, "B", "C")
    table = admin.add({"s.csv": b"subject,birth_year\nA,1960\n"})
    for undone in (upload, table):
        admin.post("undo", undone)
    assert list(study.subjects.values_list("code", "birth_date", "birth_year")) == [
        ("A", date(1951, 3, 4), None)
    ]


def test_an_undo_stops_an_evaluation_that_has_read_the_upload(study, admin):
    upload = admin.add(signatures(*(f"{who}/1/{n}.csv" for who in "AB" for n in range(3))))
    run = request_evaluation(study, ["dtw"], Design("mixed", 1), admin.user)
    run_next_job("worker")
    admin.post("undo", upload)
    run.refresh_from_db()
    assert (run.state, run.stripped, run.jobs.count(), study.score_sets.count()) == (
        "cancelled",
        "undo",
        0,
        0,
    )
    assert "an upload that it had read was undone" in admin.client.get(run.get_absolute_url()).text


@pytest.mark.parametrize("work", ["run", "exclusion", "enrolment"])
def test_an_undo_that_destroys_anothers_work_lists_it_and_needs_an_admin(study, student, admin, work):
    upload = student.add(signatures("A/1/a.csv", "A/1/b.csv"))
    analyst, signature = (
        Sender(study, make_member(study, "analyst", username="Ana")),
        study.signatures.first(),
    )
    if work == "run":
        request_evaluation(study, ["dtw"], Design("mixed", 1), analyst.user)
    elif work == "exclusion":
        analyst.client.post(reverse("studies:exclude", args=[study.pk, signature.pk]), {"reason": "smudged"})
    else:
        url = reverse("verification:enrol", args=[study.pk, signature.session.subject_id])
        analyst.client.post(url, {"references": signature.pk})
    run_jobs()
    for sender, state in ((student, "done"), (admin, "undone")):
        assert ", by Ana</li>" in sender.client.get(sender.url("undo", upload)).text
        sender.post("undo", upload)
        assert upload.state == state


def test_an_undo_spares_runs_from_before_the_upload(study, student):
    student.add(signatures("A/1/a.csv", "A/1/b.csv"))
    earlier = request_evaluation(study, ["dtw"], Design("mixed", 1), make_member(study, "analyst"))
    run_jobs()
    upload = student.add(signatures("A/2/c.csv", "B/1/d.csv", first_seed=5))
    student.post("undo", upload)
    assert upload.state == "undone"
    assert study.runs.get(pk=earlier.pk).has_results


def test_undoing_a_table_takes_no_query_for_each_subject(study, admin):
    admin.add(signatures("A/1/a.csv"))
    rows = "".join(f"P{n},f,1,2020-01-01\n" for n in range(500))
    upload = admin.add({"s.csv": f"subject,sex,session,date\n{rows}".encode()})
    admin.post("undo", upload, work=False)
    while study.uploads.filter(state="undoing").exists():
        with CaptureQueriesContext(connection) as queries:
            run_next_job("worker")
        assert len(queries) < 150
    assert codes(study) == ["A"]


@pytest.mark.parametrize("stage", ["sent", "previewed", "confirmed"])
def test_a_waiting_upload_follows_a_rename(study, admin, stage):
    admin.add(signatures("old/1/a.csv"))
    sent = signatures("old/2/b.csv", first_seed=3) | {"s.csv": b"subject,hand\nold,left\n"}
    upload = admin.send(sent, work=stage != "sent")
    if stage == "confirmed":
        admin.post("confirm", upload, work=False)
    rename(admin, "old", "new")
    run_jobs()
    admin.post("confirm", upload)
    assert list(study.subjects.values_list("code", "hand")) == [("new", "left")]
    assert study.signatures.count() == 2


def test_a_preview_points_to_move_and_forgets_duplicates_that_were_undone(study, student):
    sent = signatures("A/1/a.csv")
    wrong, again = student.add(sent), student.send(sent)
    assert "<strong>Move</strong>" not in student.page(again)
    student.post("files", again, session="2", all="on")
    assert statuses(again) == {"A/1/a.csv": "duplicate"}
    assert "use <strong>Move</strong> on" in student.page(again)
    student.post("undo", wrong)
    assert "Confirm and add 1 signature" in student.page(again)


def test_a_cancelled_import_is_announced_and_analysed_as_far_as_it_got(study, admin, monkeypatch):
    monkeypatch.setattr(receiving, "_JOB_FILES", 1)
    admin.add(signatures("A/1/a.csv"))
    upload = admin.send(signatures("A/2/b.csv", "A/2/c.csv", first_seed=1))
    admin.post("confirm", upload, work=False)
    while study.signatures.count() < 2:
        run_next_job("worker")
    assert all(run.outdated for run in default_runs(Study.objects.get()))
    assert not export(study)

    admin.client.post(reverse("runs:cancel", args=[study.pk, upload.run_id]))
    run_jobs()
    assert "Only a part of it may be done" in admin.client.get(study.get_absolute_url()).text
    assert export(study)["signatures.csv"].count(",good,") == 2
    admin.client.post(reverse("runs:retry", args=[study.pk, upload.run_id]))
    run_jobs()
    assert export(study)["signatures.csv"].count(",good,") == 3


def test_an_age_stands_beside_a_year_and_stays_once_that_is_undone(study, student):
    wrong = student.add({"s.csv": b"subject,birth_year\nA,1951\n"})
    student.add({"s.csv": b"subject,session,date,age\nA,1,2020-09-01,70\n"})
    assert study.subjects.values_list("birth_year", "sessions__age").get() == (1951, 70)
    assert student.send({"s.csv": b"subject,session,age\nA,1,50\n"}).tables["refused"][0].endswith("of birth")
    student.post("undo", wrong)
    assert study.subjects.values_list("birth_year", "sessions__age").get() == (None, 70)


def test_signatures_that_a_later_upload_holds_too_stay_until_that_is_undone(study, student):
    trial = student.add(signatures("A/1/a.csv", "B/1/b.csv"))
    whole = student.add(signatures("A/1/first.csv", "B/2/elsewhere.csv", "C/1/c.csv"))
    kept = study.signatures.get(file="A/1/a.csv")
    assert "1 signature stays" in student.client.get(student.url("undo", trial)).text
    student.post("undo", trial)
    assert filed(study) == {"A/1/first.csv": ("A", "1", True), "C/1/c.csv": ("C", "1", True)}
    whole.refresh_from_db()
    assert kept in whole.signatures
    assert (codes(study), whole.counts) == (["A", "C"], {"ready": 2, "duplicate": 1})
    student.post("undo", whole)
    assert codes(study) == []


def test_a_file_sent_again_keeps_its_signature_through_a_rename_but_not_as_another_kind(study, admin):
    first = admin.add(signatures("A/1/a.csv", "C/1/c.csv"))
    rename(admin, "A", "B")
    study.signatures.update(number=7)
    admin.add(signatures("A/1/a.csv", "C/1/forgery.csv", "D/1/d.csv"))
    admin.post("undo", first)
    assert filed(study) == {"A/1/a.csv": ("B", "1", True), "D/1/d.csv": ("D", "1", True)}
    assert study.signatures.get(file="A/1/a.csv").number == 7


def test_a_preview_says_that_a_correction_replaces_nothing(student):
    student.add(signatures("A/1/a.csv"))
    again = student.send(signatures("A/1/a.csv"))
    assert "in another reading" not in student.page(again)
    correct(again, student.user, varieties={"*": {"rate_hz": 60, "replace_clock": True}})
    run_jobs()
    assert "holds 1 of the duplicates in another reading" in student.page(again)


def test_an_erasure_finds_refused_files_under_a_code_that_another_has_taken(study, admin):
    admin.add(signatures("A/1/a.csv", "C/1/c.csv"))
    set_withdrawn(study.subjects.get(code="A"), True, admin.user)
    later = admin.add(signatures("A/2/private.csv", "C/2/d.csv", first_seed=5))
    assert statuses(later) == {"A/2/private.csv": "withdrawn"}
    rename(admin, "A", "B")
    rename(admin, "C", "A")
    erase_subject(study.subjects.get(code="B"), admin.user)
    assert statuses(later) == {}


def test_a_duplicate_in_an_undone_upload_keeps_nothing(study, student):
    first = student.add(signatures("A/1/a.csv"))
    student.post("undo", student.add(signatures("A/1/a.csv", "C/1/c.csv")))
    student.post("undo", first)
    assert codes(study) == []


def test_the_undo_page_counts_the_values_of_a_table(study, student):
    table = student.add({"s.csv": b"subject,birth_year,sex\nA,1951,f\nB,1952,\n"})
    assert "birth date or year (2); sex (1)." in student.client.get(student.url("undo", table)).text


def test_a_move_cannot_bring_a_withdrawn_subject_back_under_another_code(study, admin):
    upload = admin.add(signatures("A/1/a.csv"))
    set_withdrawn(study.subjects.get(), True, admin.user)
    refusal = admin.post("move", upload, source=everything_of("A", study), subject="B")
    assert "A has withdrawn consent" in refusal.text
    assert codes(study) == ["A"]


def test_a_move_that_takes_anothers_references_lists_that_and_needs_an_admin(study, student, admin):
    upload = student.add(signatures("A/1/a.csv", "A/2/b.csv"))
    reference, analyst = study.signatures.get(file="A/1/a.csv"), make_member(study, "analyst", username="Ana")
    Enrolment.objects.create(subject=study.subjects.get(), enrolled_by=analyst).references.add(reference)
    asked = {"source": f"session={reference.session_id}", "subject": "B"}
    refusal = student.post("move", upload, **asked, destroy=True).text
    assert "needs an admin" in refusal and "by Ana" in refusal
    assert "by Ana" in admin.post("move", upload, **asked).text
    assert codes(study) == ["A"]
    admin.post("move", upload, **asked, destroy=True)
    assert codes(study) == ["A", "B"]


def test_resuming_an_undo_needs_an_admin_once_others_have_built_on_the_upload(study, student, admin):
    upload = student.add(signatures("A/1/a.csv", "A/1/b.csv"))
    student.post("undo", upload, work=False)
    student.client.post(reverse("runs:cancel", args=[study.pk, upload.run_id]))
    request_evaluation(study, ["dtw"], Design("mixed", 1), admin.user)
    run_jobs()
    retry = reverse("runs:retry", args=[study.pk, upload.run_id])
    assert student.client.post(retry).status_code == 403
    admin.client.post(retry)
    run_jobs()
    assert codes(study) == []


def test_an_undo_leaves_the_problems_of_uploads_about_others(study, student):
    other = student.add(signatures("10/1/a.csv", "2/1/b.csv") | {"10/2021.csv": b"?"})
    student.post("undo", student.add(signatures("1/1/c.csv", "3/1/d.csv", first_seed=5)))
    assert statuses(other) == {"10/2021.csv": "error"}


def test_an_erasure_spares_the_files_of_whoever_has_a_former_code_now(study, admin):
    admin.add(signatures("A/1/a.csv"))
    rename(admin, "A", "B")
    upload = admin.send(signatures("A/1/new.csv", first_seed=5))
    admin.post("confirm", upload, work=False)
    run_next_job("worker")
    erase_subject(study.subjects.get(code="B"), admin.user)
    run_jobs()
    assert filed(study) == {"A/1/new.csv": ("A", "1", True)}


@pytest.mark.django_db(transaction=True)
def test_an_undo_neither_locks_a_large_database_nor_deletes_copies_from_before_it(
    study, admin, settings, monkeypatch
):
    scrubbing.scrub()  # whatever other tests left pending
    monkeypatch.setattr(scrubbing, "_LARGEST_QUICK_REWRITE", 0)
    settings.UPGRADE_COPIES_DIR.mkdir(exist_ok=True)

    def copy(name):
        path = settings.UPGRADE_COPIES_DIR / f"before-migration-{name}.sqlite3"
        connection.cursor().execute("VACUUM INTO %s", [str(path)])
        return path

    earlier, upload, staged = copy("earlier"), admin.send(signatures("A/1/a.csv")), copy("staged")
    admin.post("confirm", upload)
    later = copy("later")
    with CaptureQueriesContext(connection) as queries:
        admin.post("undo", upload)
        scrubbing.scrub_if_pending()
        assert not any(query["sql"] == "VACUUM" for query in queries)
        scrubbing.scrub()  # as at the next start
        assert any(query["sql"] == "VACUUM" for query in queries)
    assert (earlier.exists(), staged.exists(), later.exists()) == (True, False, False)
    earlier.unlink()
