import pytest

from sigstudy.pen import limits
from sigstudy.studies.consent import set_withdrawn
from sigstudy.studies.models import Session
from sigstudy.uploads.models import Chunk, StagedFile
from sigstudy.uploads.receive import archives
from sigstudy.uploads.receive import files as staging
from tests.factories import make_member, run_jobs
from tests.pen import files
from tests.uploads.sending import Sender, filed, signatures, statuses

NO_CLOCK = b"<ink><trace>0 0,1 2,3 3,5 2,6 0,8 4</trace></ink>"


def test_nothing_enters_before_confirming_and_a_bad_file_stops_no_other(study, student):
    good = signatures("007/1/a.csv", "007/2/b.csv", "007/forgeries/c.csv")
    bad = files.plain_csv().replace(b"0.07,", b"oops,")
    upload = student.send(
        {"all.zip": files.zipped({**good, "007/1/bad.csv": bad, ".DS_Store": b"", "README": b""})}
    )
    assert not study.subjects.exists() and not study.signatures.exists()
    assert not Chunk.objects.exists()
    assert "007/1/bad.csv, line 9: “oops” is not a number" in student.page(upload)

    student.post("confirm", upload)
    assert filed(study) == {
        "007/1/a.csv": ("007", "1", True),
        "007/2/b.csv": ("007", "2", True),
        "007/forgeries/c.csv": ("007", "1", False),
    }
    assert {each.file: bytes(each.ink.original) for each in study.signatures.all()} == good
    assert upload.counts == {"ready": 3, "error": 1, "clutter": 2}
    assert "line 9" in student.page(upload)
    assert not StagedFile.objects.exists()
    assert study.audit_entries.get().actor == student.user.username


def test_the_same_data_again_changes_nothing(study, student):
    sent = {**signatures("A/1/a.csv", "A/1/b.csv"), "subjects.csv": b"subject,sex\nA,f\n"}
    student.add(sent)
    study.refresh_from_db()
    revision = study.revision
    assert "a.csv of A" in student.client.get(student.url("files", student.send(sent))).text
    again = student.add({**sent, "A/2/resaved.csv": sent["A/1/a.csv"].replace(b",", b";")})
    study.refresh_from_db()
    assert again.counts == {"duplicate": 3, "table": 1}
    assert (study.revision, study.signatures.count(), Session.objects.count()) == (revision, 2, 1)


def test_two_people_confirming_the_same_files_add_them_once(study, student, admin):
    sent = signatures("A/1/a.csv", "A/1/b.csv")
    first, second = student.send(sent), admin.send(sent)
    student.post("confirm", first, work=False)
    student.post("confirm", first, work=False)
    admin.post("confirm", second)
    assert study.signatures.count() == 2
    assert [each.state for each in study.uploads.all()] == ["done", "done"]


def test_a_copy_within_an_upload_is_a_duplicate_until_the_first_is_left_out(student):
    upload = student.send(dict.fromkeys(["A/1/a.csv", "A/2/copy.csv"], files.plain_csv()))
    assert statuses(upload) == {"A/1/a.csv": "ready", "A/2/copy.csv": "duplicate"}
    student.post("files", upload, query="?session=1", status="left_out", all="")
    assert statuses(upload) == {"A/1/a.csv": "left_out", "A/2/copy.csv": "ready"}


def test_xlongsigndb_needs_no_typing(study, student):
    sent = {f"1001_sg{n}.svc": files.every_layout(n)["1001_sg17.svc"][1] for n in (1, 5, 17, 46)}
    upload = student.send({"xLongSignDB.zip": files.zipped(sent)})
    assert "assumed" in student.page(upload)
    student.post("confirm", upload)
    months = {each.label: round(each.offset_days / 30.44) for each in Session.objects.all()}
    assert months == {"1": 0, "2": 2, "5": 12, "6": 15}


def test_an_unknown_rate_is_asked_for_and_a_correction_is_not_uploaded_twice(study, student):
    upload = student.send({"A/1/word.inkml": NO_CLOCK})
    assert "At what rate" in student.page(upload)
    student.post("confirm", upload)
    assert upload.state == "preview"
    student.post("reading", upload, "inkml", rate_hz=50, flip_y="on")
    student.post("confirm", upload)
    points = study.signatures.get().ink.load()
    assert (points.duration, points.y[1]) == (pytest.approx(0.1), 2)
    assert statuses(student.send({"A/1/word.inkml": NO_CLOCK})) == {"A/1/word.inkml": "duplicate"}


def test_columns_are_mapped_once_and_the_study_remembers(study, student, admin):
    def table(seed):
        return files.plain_csv(seed).replace(b"t,x,y,pressure", b"a,b,c,d")

    upload = student.send({"A/1/a.csv": table(0)})
    variety = upload.readings.get(status="unmapped").variety
    assert "only one" in student.post("columns", upload, variety, x=1, y=1, pen_means="down").text
    student.post("columns", upload, variety, t=0, x=1, y=2, pressure=3, length_unit="px", pen_means="down")
    student.post("confirm", upload)
    student.add({"A/1/b.csv": table(1)})
    assert (
        list(study.signatures.values_list("unit", "duration")) == [("px", pytest.approx(files.DURATION))] * 2
    )
    admin.client.post(admin.url("forget_columns", variety))
    assert statuses(student.send({"A/1/c.csv": table(2)})) == {"A/1/c.csv": "unmapped"}


def test_unknown_names_are_assigned_by_hand_and_by_pattern(study, student):
    upload = student.send(signatures("P1-v1.csv", "P1-v2.csv", "P2-v1.csv"))
    student.post("confirm", upload)
    assert upload.state == "preview"
    ticked = upload.readings.get(name="P2-v1.csv").pk
    student.post("files", upload, files=[ticked], subject="P3", session="9", kind="forgery")
    student.post("pattern", upload, pattern="{subject}-v{session}")
    student.post("confirm", upload)
    assert list(filed(study).values()) == [("P1", "1", True), ("P1", "2", True), ("P3", "9", False)]


def test_a_manifest_of_any_name_assigns_files(study, student):
    index = b"file,subject,session,date\na.csv,007,2,2020-01-31\nnot-sent.csv,008,1,2020-01-31\n"
    student.add({**signatures("a.csv"), "list.csv": index})
    assert filed(study) == {"a.csv": ("007", "2", True)}
    assert str(Session.objects.get().date) == "2020-01-31"


def test_a_file_without_a_session_never_joins_an_existing_one_unasked(study, student):
    student.add(signatures("A/a.csv"))
    assert filed(study) == {"A/a.csv": ("A", "1", True)}
    assert statuses(student.send(signatures("A/b.csv", first_seed=1))) == {"A/b.csv": "unassigned"}


def test_into_one_session_with_a_warning_for_another_subjects_name(study, student):
    session = study.subjects.create(code="A").sessions.create(label="baseline")
    sent = {"U3S12.TXT": files.every_layout(5)["U3S12.TXT"][1], **signatures("x.csv")}
    upload = student.send(sent, f"?session={session.pk}")
    assert "named for another subject" in student.page(upload)
    student.post("confirm", upload)
    assert set(filed(study).values()) == {("A", "baseline", True)}


def test_a_withdrawn_subject_gets_nothing_even_after_the_preview(study, student):
    subject = study.subjects.create(code="A")
    upload = student.send(signatures("A/1/a.csv", "B/1/b.csv"))
    set_withdrawn(subject, True, None)
    student.post("confirm", upload)
    assert list(filed(study)) == ["B/1/b.csv"]


def test_drawings_in_a_preview_are_for_its_sender_and_those_who_may_see_ink(study, student, admin):
    upload = student.send(signatures("A/1/<b>a.csv"))
    colleague = Sender(study, make_member(study, "analyst"))
    for name in ("detail", "files"):
        pages = [each.client.get(each.url(name, upload)).text for each in (student, admin, colleague)]
        assert ["<svg" in page for page in pages] == [True, True, False]
        assert not any("<b>" in page for page in pages)
    assert colleague.post("confirm", upload).status_code == 403
    colleague.post("files", upload, subject="B", all="")
    student.post("confirm", upload)
    assert study.subjects.get().code == "A"
    assert "<svg" not in student.page(upload)


def test_discarding_leaves_no_bytes(student):
    upload = student.send({"a.zip": files.zipped(signatures("A/1/a.csv")), **signatures("b.csv")}, work=False)
    student.post("discard", upload)
    assert upload.state == "discarded"
    assert not Chunk.objects.exists() and not StagedFile.objects.exists()


@pytest.mark.parametrize("zipped", [False, True])
def test_an_upload_past_the_limits_is_refused_whole(student, monkeypatch, zipped):
    monkeypatch.setattr(limits, "FILES_PER_UPLOAD", 2)
    sent = signatures("a.csv", "b.csv", "c.csv")
    upload = student.send({"a.zip": files.zipped(sent)} if zipped else sent)
    assert "at most 2 files" in student.page(upload)
    assert not Chunk.objects.exists() and not StagedFile.objects.exists()


def test_unpacking_resumes_where_a_failed_attempt_stopped(study, student, monkeypatch):
    for module in (archives, staging):
        monkeypatch.setattr(module, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(staging, "_BATCH_FILES", 2)
    real, calls = StagedFile.objects.bulk_create, []

    def fail_once(rows):
        calls.append(len(rows))
        if len(calls) == 2:
            raise OSError("No space left on device")
        return real(rows)

    sent = signatures(*(f"A/1/{i}.csv" for i in range(5)))
    upload = student.send({"a.zip": files.zipped(sent)}, work=False)
    monkeypatch.setattr(StagedFile.objects, "bulk_create", fail_once)
    run_jobs()
    assert calls == [2, 2, 2, 1]
    assert sorted(upload.readings.values_list("name", flat=True)) == list(sent)


def test_a_file_that_crashes_its_reader_fails_alone(student, monkeypatch):
    from sigstudy.uploads.preview import corrections

    real = corrections.read_bytes
    monkeypatch.setattr(
        corrections, "read_bytes", lambda data, name, options: real(data, name) if "b" not in name else 1 / 0
    )
    assert statuses(student.send(signatures("A/1/a.csv", "A/1/b.csv"))) == {
        "A/1/a.csv": "ready",
        "A/1/b.csv": "error",
    }
