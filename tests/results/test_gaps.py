"""Pages and exports say what the analyses miss, and why."""

import pytest
from django.core.management import call_command
from django.urls import reverse

from sigstudy.runs.jobs import run_next_job
from sigstudy.studies.models import Study
from sigstudy.uploads.receive import files as receiving
from tests.browsing import log_in
from tests.factories import make_member, report, run_jobs
from tests.uploads.sending import Sender, signatures

RESULTS = ("ageing:drift", "verification:dashboard", "results:export")
CAUSE = "because the order of their sessions was unknown"


@pytest.fixture
def admin(db):
    study = Study.objects.create(name="Study")
    return Sender(study, make_member(study, "admin"))


def lose_the_order(admin, *others):
    dates = admin.add({"visits.csv": b"subject,session,month\nA,pre,0\nA,post,6\n"})
    admin.add(signatures("A/pre/1.csv", "A/pre/2.csv", "A/post/1.csv", *others))
    admin.post("undo", dates)


def text_of(admin, name):
    return admin.client.get(reverse(name, args=[admin.study.pk])).text


def warnings_of_export(folder, capsys):
    call_command("export", "Study", "--out", folder)
    assert (folder / "drift.csv").exists()
    return capsys.readouterr().err


@pytest.mark.django_db(transaction=True)
def test_an_unknown_order_is_announced_with_its_labels_until_it_is_given(admin, tmp_path, capsys):
    lose_the_order(admin, "B/only/1.csv")
    named = "the order of the sessions “post”, “pre” for some subjects"
    for name in ("studies:overview", "studies:sessions", *RESULTS):
        assert text_of(admin, name).count(named) == 1
    assert named in warnings_of_export(tmp_path / "before", capsys)

    order = {"place-pre": 1, "place-post": 2}
    admin.client.post(reverse("studies:session_order", args=[admin.study.pk]), order)
    assert "Which session came first?" not in text_of(admin, "ageing:drift")
    run_jobs()
    assert not any("Which session came first?" in text_of(admin, name) for name in RESULTS)
    assert not warnings_of_export(tmp_path / "after", capsys)


@pytest.mark.parametrize("others", [[], ["B/only/1.csv", "B/only/2.csv", "B/only/3.csv"]])
def test_hints_give_the_unknown_order_as_the_cause(admin, others):
    lose_the_order(admin, *others)
    names = ("ageing:drift", "ageing:trajectories", "verification:dashboard", "verification:template_ageing")
    wrong = ("a second session", "Add skilled", "has two sessions", "has no forgeries", "Upload more")
    for text in (*(text_of(admin, name) for name in names), report(admin.study).partition("<script")[0]):
        assert CAUSE in text
        assert not [hint for hint in wrong if hint in text]


def test_what_is_left_out_is_counted_in_signatures(admin):
    lose_the_order(admin)
    assert "left out: 3 signatures (order of sessions unknown)" in text_of(admin, "ageing:drift")


@pytest.mark.django_db(transaction=True)
def test_the_button_to_give_the_order_looks_alike_on_every_page(admin, page, live_server):
    lose_the_order(admin)
    log_in(page, live_server.url, admin.user)
    sizes = set()
    for name in RESULTS:
        page.goto(live_server.url + reverse(name, args=[admin.study.pk]))
        box = page.get_by_role("link", name="Give the order").bounding_box()
        sizes.add((round(box["width"]), round(box["height"])))
    assert len(sizes) == 1


@pytest.mark.django_db(transaction=True)
def test_a_cancelled_import_is_announced_wherever_its_data_is_shown(admin, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(receiving, "_JOB_FILES", 1)
    upload = admin.send(signatures("A/1/a.csv", "A/1/b.csv"))
    admin.post("confirm", upload, work=False)
    while not admin.study.signatures.exists():
        run_next_job("worker")
    admin.client.post(reverse("runs:cancel", args=[admin.study.pk, upload.run_id]))
    run_jobs()
    partial = "was cancelled. Only a part of it may be done"
    for name in ("studies:overview", *RESULTS):
        assert text_of(admin, name).count(partial) == 1
    own_page = admin.client.get(reverse("runs:detail", args=[admin.study.pk, upload.run_id]))
    assert own_page.text.count(partial) == 1
    assert partial in warnings_of_export(tmp_path, capsys)
    assert "Partial data" in report(admin.study)

    admin.client.post(reverse("runs:retry", args=[admin.study.pk, upload.run_id]))
    run_jobs()
    assert not any(partial in text_of(admin, name) for name in RESULTS)
