"""Sessions whose order neither dates nor numbers settle."""

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from sigstudy.runs.rules import default_run
from sigstudy.runs.storage import load_table
from sigstudy.studies.models import Study
from sigstudy.uploads.preview.steps import state_order
from tests.factories import run_jobs
from tests.pen import files
from tests.uploads.sending import filed, signatures
from verification.results import Evaluation

PRE_POST = signatures(*(f"{who}/{when}/{n}.csv" for who in "AB" for when in ("pre", "post") for n in (1, 2)))
PRE_POST |= signatures("A/forgeries/1.csv", first_seed=20)
PRE_FIRST, POST_FIRST = {"place-pre": 1, "place-post": 2}, {"place-pre": 2, "place-post": 1}


def first_sessions(study):
    """The ageing baseline, and where verification takes its references from."""
    scores = Evaluation.latest(study).scores_of("A", "fusion")
    enrolled = study.signatures.filter(pk__in=scores.templates[0].references)
    baselines = load_table(default_run(study, "ageing"), "drift").baseline
    return {*baselines, *enrolled.values_list("session__label", flat=True)}


def test_the_preview_asks_and_an_admin_can_change_the_answer(study, student, admin):
    upload = student.send(PRE_POST)
    assert "In which order did the sessions post, pre take place?" in student.page(upload)
    student.post("confirm", upload)
    assert not study.signatures.exists()
    assert "a number of its own" in student.post("order", upload, **dict.fromkeys(PRE_FIRST, 1)).text
    student.post("order", upload, **PRE_FIRST)
    student.post("confirm", upload)
    assert first_sessions(study) == {"pre"}
    assert filed(study)["A/forgeries/1.csv"] == ("A", "pre", False)
    grid = admin.client.get(reverse("studies:sessions", args=[study.pk]))
    assert [column.label for column in grid.context["columns"]] == ["pre", "post"]

    admin.client.post(reverse("studies:session_order", args=[study.pk]), POST_FIRST)
    run_jobs()
    assert first_sessions(study) == {"post"}


def test_the_answer_serves_later_uploads_and_is_undone_with_the_last_that_needs_it(study, student):
    first = student.send(PRE_POST)
    student.post("order", first, **PRE_FIRST)
    student.post("confirm", first)
    second = student.add(signatures("C/pre/1.csv", "C/post/1.csv", first_seed=30))
    student.post("undo", first)
    assert Study.objects.get().session_order == ["pre", "post"]
    student.post("undo", second)
    assert Study.objects.get().session_order == []


def test_an_uploader_may_extend_the_order_but_not_reverse_it(study, student):
    study.session_order = ["pre", "post"]
    study.save()
    upload = student.send(signatures("A/pre/1.csv", "A/later/1.csv"))
    student.post("order", upload, **POST_FIRST, **{"place-later": 3})
    page = student.page(upload)
    assert "Only an admin may change the known order of sessions: pre, post." in page
    assert "table row" not in page
    student.post("order", upload, **PRE_FIRST, **{"place-later": 3})
    student.post("confirm", upload)
    assert Study.objects.get().session_order == ["pre", "post", "later"]


def test_an_order_that_is_lost_leaves_subjects_out_until_it_is_given(study, admin):
    dates = admin.add({"visits.csv": b"subject,session,month\nA,pre,0\nA,post,6\nB,pre,0\nB,post,6\n"})
    admin.add(PRE_POST)
    assert first_sessions(study) == {"pre"}
    admin.post("undo", dates)
    assert default_run(study, "ageing").inputs["left_out"] == {"order of sessions unknown": 9}
    for name in ("studies:overview", "studies:sessions", "ageing:drift", "verification:dashboard"):
        assert "Which session came first?" in admin.client.get(reverse(name, args=[study.pk])).text


@pytest.mark.parametrize("command", ["import", "evaluate", "analyse"])
def test_commands_stop_and_name_the_option(transactional_db, tmp_path, capsys, command):
    (tmp_path / "data.zip").write_bytes(files.zipped(PRE_POST))
    arguments = [
        tmp_path / "data.zip",
        *(["--study", "S"] if command == "import" else ["--out", tmp_path / "out"]),
    ]
    with pytest.raises(CommandError) as refusal:
        call_command(command, *arguments)
    assert "--order A,B" in f"{refusal.value}{capsys.readouterr().err}"
    call_command(command, *arguments, "--order", "pre, post")
    if command == "import":
        assert first_sessions(Study.objects.get()) == {"pre"}
    else:
        name, first = ("references.csv", "/pre/") if command == "evaluate" else ("drift.csv", ",pre")
        assert all(first in line for line in (tmp_path / "out" / name).read_text("utf-8").splitlines()[1:])


def test_a_wrong_order_is_undone_though_a_later_upload_relied_on_it(study, admin):
    first = admin.send(PRE_POST)
    admin.post("order", first, **PRE_FIRST)
    admin.post("confirm", first)
    wrong = admin.send(signatures("C/pre/1.csv", first_seed=30))
    admin.post("order", wrong, **POST_FIRST)
    admin.post("confirm", wrong)
    admin.add(signatures("C/post/1.csv", first_seed=31))
    admin.post("undo", wrong)
    assert Study.objects.get().session_order == ["pre", "post"]


def test_an_admin_can_overrule_the_numbers_of_labels_that_were_never_asked_about(study, admin):
    study.session_order = ["pre", "post"]
    study.save()
    admin.add(PRE_POST | signatures("C/day-7/1.csv", "C/day-14/1.csv", first_seed=30))
    places = PRE_FIRST | {"place-day-14": 3, "place-day-7": 4}
    admin.client.post(reverse("studies:session_order", args=[study.pk]), places)
    assert Study.objects.get().session_order == ["pre", "post", "day-14", "day-7"]


def test_the_dates_of_someone_who_has_withdrawn_settle_no_order(study, admin):
    admin.add(PRE_POST | {"visits.csv": b"subject,session,month\nA,pre,0\nA,post,6\n"})
    admin.client.post(reverse("studies:withdraw", args=[study.pk, study.subjects.get(code="A").pk]))
    assert "In which order" in admin.page(
        admin.send(signatures("C/pre/1.csv", "C/post/1.csv", first_seed=30))
    )


def test_an_answer_can_place_labels_that_the_study_learned_meanwhile(study, student):
    waiting = student.send(PRE_POST)
    student.post("order", waiting, **PRE_FIRST)
    other = student.send(signatures("C/pre/1.csv", "C/late/1.csv", first_seed=30))
    student.post("order", other, **{"place-pre": 1, "place-late": 2})
    student.post("confirm", other)
    assert "must also place late" in student.page(waiting)
    student.post("order", waiting, **PRE_FIRST, **{"place-late": 3})
    student.post("confirm", waiting)
    assert Study.objects.get().session_order == ["pre", "post", "late"]


def test_a_label_that_no_session_took_need_not_be_placed_again(study, student):
    study.session_order = ["pre", "psot"]
    study.save()
    upload = student.send(PRE_POST)
    state_order(upload, ["pre", "post"])
    student.post("confirm", upload)
    assert Study.objects.get().session_order == ["pre", "post"]
