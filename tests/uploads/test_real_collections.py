"""The preview's answers for collections as people really keep them."""

import io
import zipfile

import pytest
from django.urls import reverse

from sigstudy.pen import load
from sigstudy.studies.models import Study
from tests.pen import files
from tests.pen.test_real_collections import bdalab
from tests.uploads.sending import Sender, filed, signatures, statuses


def change(sender, upload, name, **fields):
    return sender.post("files", upload, files=upload.readings.get(name=name).pk, **fields)


def test_setting_a_files_kind_leaves_the_rest_to_the_pattern(study, student):
    upload = student.send(signatures("all/A_1.csv", "all/A_2.csv", "all/odd.csv"))
    change(student, upload, "all/A_2.csv", kind="forgery")
    student.post("pattern", upload, pattern="{subject}_{session}")
    assert "Its name does not fit the pattern." in student.page(upload)
    change(student, upload, "all/odd.csv", subject="B", session="1")
    student.post("confirm", upload)
    assert filed(study) == {
        "all/A_1.csv": ("A", "1", True),
        "all/A_2.csv": ("A", "2", False),
        "all/odd.csv": ("B", "1", True),
    }


def test_an_unclear_kind_is_all_that_is_asked(study, student):
    upload = student.send(signatures("forgery pilot/A/1/a.csv"))
    assert "genuine or forged?" in student.page(upload)
    change(student, upload, "forgery pilot/A/1/a.csv", kind="genuine")
    student.post("confirm", upload)
    assert filed(study) == {"forgery pilot/A/1/a.csv": ("A", "1", True)}


def test_the_original_is_kept_and_not_its_copy(student):
    upload = student.send(dict.fromkeys(["A/1/a - Copy.csv", "A/1/a.csv"], files.plain_csv()))
    assert statuses(upload) == {"A/1/a - Copy.csv": "duplicate", "A/1/a.csv": "ready"}


def test_any_files_role_can_be_changed(study, student):
    sent = signatures("A/1/a.csv", "A/1/readme.csv") | {"g.csv": b"Nummer;Gruppe\nA;x\n", "scan.png": b"x"}
    upload = student.send(sent)
    for name, role in ("A/1/readme.csv", "recording"), ("g.csv", "table"), ("A/1/a.csv", "none"):
        change(student, upload, name, role=role)
    assert "can be nothing else" in change(student, upload, "scan.png", role="recording").text
    student.post("table_answer", upload, codes="Nummer")
    student.post("confirm", upload)
    assert (list(filed(study)), study.subjects.get().values) == (["A/1/readme.csv"], {"gruppe": "x"})


def test_neighbours_vouch_in_an_upload_too(study, student):
    sent = {f"A/1/{seed}.txt": files.every_layout(seed)["USER3_25.txt"][1] for seed in range(3)}
    student.add(sent | {"A/1/2.txt": sent["A/1/2.txt"].partition(b"\n")[2]})
    assert list(study.signatures.values_list("layout", flat=True)) == ["svc2004"] * 3


def test_two_collections_with_the_same_codes(study, student):
    upload = student.send({f"Task{n}/U1S1.TXT": files.every_layout(n)["U3S12.TXT"][1] for n in (1, 2)})
    student.post("confirm", upload)
    assert "Are those the same people?" in student.page(upload)
    student.post("writers", upload, writers="apart")
    student.post("confirm", upload)
    assert sorted(study.subjects.values_list("code", flat=True)) == ["Task1-U1", "Task2-U1"]


def test_a_later_collection_with_the_same_codes_is_pointed_out(student):
    student.add({"U1S1.TXT": files.every_layout(1)["U3S12.TXT"][1]})
    upload = student.send({"other/U1S1.TXT": files.every_layout(2)["U3S12.TXT"][1]})
    assert "session already has one of their number: 1" in student.page(upload)


def test_the_preview_shows_how_a_table_was_decoded(study, student):
    upload = student.send({"t.csv": "subject,sex,place\nA,f,è\n".encode("cp1252")})
    student.post("encoding", upload, encoding="cp1250")
    assert "t.csv was read as Central European text (č)." in student.page(upload)
    student.post("confirm", upload)
    assert study.subjects.get().values == {"place": "č"}


def test_a_sheet_is_turned_in_the_preview(study, student):
    upload = student.send(signatures("A/1/a.csv"))
    student.post("reading", upload, "table", turn="90", length_unit="mm")
    student.post("confirm", upload)
    stored = study.signatures.get()
    assert (stored.ink.load().x[0], stored.unit) == (files.pen()[2, 0], "mm")


def test_what_files_say_of_their_writer_goes_with_an_undo(study, admin):
    admin.add({"t.csv": b"subject,hand\nQ1,left\n"})
    upload = admin.add({"a.json": bdalab("Q1", 0, sex="male", birth_date="1951-02-01").encode()})
    assert study.subjects.values_list("sex", "birth_date__year").get() == ("male", 1951)
    assert b"1951" not in bytes(study.signatures.get().ink.load().to_bytes(0))
    admin.post("undo", upload)
    assert study.subjects.values_list("sex", "birth_date", "hand").get() == ("", None, "left")


@pytest.mark.parametrize("form", ["inkml", "csv"])
def test_a_studys_ink_leaves_and_comes_back(study, admin, form, tmp_path):
    names = [
        "A.1/pre/sig1.csv",
        "A.1/post/sig1.csv",
        "A.1/pre/spiral1.csv",
        "A.1/forged/1.csv",
        "B/pre/sig.csv",
    ]
    dates = b"subject,session,date\nA.1,pre,2020-01-01\nA.1,post,2020-03-01\n"
    admin.add(signatures(*names, "C/pre/sig.csv") | {"t.csv": dates})
    study.subjects.filter(code="B").update(withdrawn_at="2024-01-01T00:00Z")
    study.signatures.filter(file="C/pre/sig.csv").update(excluded_reason="smudged")
    data = admin.client.post(reverse("results:recordings", args=[study.pk]), {"form": form}).getvalue()
    assert study.audit_entries.filter(detail=f"recordings as {form}, with ink").exists()
    assert len(zipfile.ZipFile(io.BytesIO(data)).namelist()) == 5

    (tmp_path / "ink.zip").write_bytes(data)
    assert load(tmp_path / "ink.zip").table.elapsed_days.max() == pytest.approx(60, abs=0.01)
    other = Study.objects.create(name="Other")
    other.memberships.create(user=admin.user, role="admin")
    Sender(other, admin.user).add({"ink.zip": data})
    fields = ["session__subject__code", "session__label", "task", "genuine", "number", "origin__fingerprint"]
    assert set(other.signatures.values_list(*fields)) == set(
        study.signatures.filter(file__startswith="A").values_list(*fields)
    )
