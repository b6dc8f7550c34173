"""Flags, undoing, moving and erasure."""

from django.apps import apps
from django.urls import reverse

from sigstudy.studies.consent import erase_subject
from sigstudy.studies.models import Ink, Session
from sigstudy.uploads.models import StagedFile
from tests.factories import run_jobs
from tests.pen import files
from tests.uploads.sending import filed, signatures, statuses


def flags(study):
    return dict(study.signatures.exclude(flags="").values_list("file", "flags"))


def table(t, x, y, pressure):
    return ("t,x,y,pressure\n" + files.lines(t, x, y, pressure, separator=",")).encode()


def test_each_kind_of_flag_but_none_for_a_stutter(study, student):
    (t, x, y, p), faster, clipped, turned = (files.pen(seed) for seed in range(10, 14))
    student.add(
        signatures(*(f"A/1/{i}.csv" for i in range(6)))
        | {
            "A/2/stall.csv": table(t - 10 * (t > 200), x, y, p),
            "A/2/rate.csv": table(faster[0] * 0.75, *faster[1:]),
            "A/2/pressure.csv": table(*clipped[:3], clipped[3].clip(0, 600)),
            "A/2/unlike.csv": table(*turned[[0, 2, 1, 3]]),
            "B/1/copy.csv": files.plain_csv(0),
        }
    )
    assert flags(study) == {
        "A/2/rate.csv": "Rate: it was sampled at 133 Hz, not this subject’s usual 100 Hz.",
        "A/2/pressure.csv": "Pressure: 46% of the ink is at the top of its range.",
        "A/2/unlike.csv": "Unusual: it is unlike this subject’s other signatures, in shape or pace.",
        "A/1/0.csv": "Copy: the same signature is also filed under another subject.",
        "B/1/copy.csv": "Copy: the same signature is also filed under another subject.",
    }
    page = student.client.get(study.signatures.get(file="A/1/0.csv").get_absolute_url()).text
    assert "copy.csv of B" in page


def test_removing_the_misfiled_copy_clears_the_others_flag(study, admin):
    upload = admin.send(dict.fromkeys(["A/1/a.csv", "B/1/b.csv"], files.plain_csv()))
    assert "2 signatures</a> are also filed under another subject" in admin.page(upload)
    admin.post("confirm", upload)
    assert len(flags(study)) == 2
    admin.client.post(reverse("studies:remove_signature", args=[study.pk, study.signatures.latest("pk").pk]))
    assert not flags(study)


def test_undo_takes_back_one_upload_and_nothing_else(study, student):
    student.add(signatures("A/1/a.csv"))
    sent = signatures("B/1/copy.csv", "A/1/b.csv", "A/2/c.csv", "C/1/d.csv")
    upload = student.add(sent)
    student.add(signatures("C/1/e.csv", first_seed=9))
    assert len(flags(study)) == 2
    student.post("undo", upload)
    assert list(filed(study)) == ["A/1/a.csv", "C/1/e.csv"]
    assert (study.subjects.count(), Session.objects.count(), Ink.objects.count()) == (2, 2, 2)
    assert not flags(study)
    assert student.add(sent).counts == {"ready": 4}


def test_an_upload_can_be_undone_while_it_is_being_added(study, student):
    upload = student.send(signatures("A/1/a.csv"))
    student.post("confirm", upload, work=False)
    student.post("undo", upload)
    assert upload.state == "undone"
    assert not study.subjects.exists() and not StagedFile.objects.exists()


def test_a_batch_moves_to_the_right_subject_and_stays_there(study, student):
    student.add(signatures("A/1/a.csv", first_seed=9))
    sent = signatures("typo/1/b.csv", "typo/2/c.csv", "B/1/d.csv")
    upload = student.add(sent)
    student.post("move", upload, source=f"session__subject={study.subjects.get(code='typo').pk}", subject="A")
    assert [filed(study)[name][:2] for name in sent] == [("A", "1"), ("A", "2"), ("B", "1")]
    assert not study.subjects.filter(code="typo").exists()
    assert set(statuses(student.send(sent)).values()) == {"duplicate"}
    student.post("undo", upload)
    assert Session.objects.get().signatures.count() == 1


def test_a_move_that_would_double_a_signature_is_refused(study, student):
    student.add(signatures("A/1/a.csv"))
    upload = student.add(signatures("B/1/b.csv"))
    response = student.post("move", upload, source=f"session={Session.objects.latest('pk').pk}", subject="A")
    assert "already has some" in response.text
    assert filed(study)["B/1/b.csv"][0] == "B"


def test_erasure_reaches_every_stage_of_an_upload(study, student):
    student.add(
        signatures("secret/1/a.csv")
        | {"secret/1/bad.csv": b"?", "s.csv": b"subject,sex\nsecret,f\nsecret,m\n"}
    )
    student.add(signatures("B/1/copy.csv"))
    study.uploads.update(title="secret.zip")
    innocent = student.send(signatures("C/1/a.csv", first_seed=5))
    previews = [
        student.send(sent) for sent in (signatures("secret/2/b.csv"), {"t.csv": b"subject,hand\nsecret,l\n"})
    ]
    being_added = student.send(signatures("secret/3/c.csv", "D/1/d.csv", first_seed=7))
    student.post("confirm", being_added, work=False)
    unopened = student.send({"x.zip": files.zipped(signatures("secret/4/e.csv"), 0)}, work=False)

    erase_subject(study.subjects.get(code="secret"), None)
    everything = [list(model.objects.values_list()) for model in apps.get_app_config("uploads").get_models()]
    assert "secret" not in repr(everything)
    run_jobs()
    assert list(filed(study)) == ["B/1/copy.csv", "D/1/d.csv"]
    assert not flags(study)
    for upload in (*previews, unopened):
        assert "because a subject was erased" in student.page(upload)
    assert statuses(innocent) == {"C/1/a.csv": "ready"}
