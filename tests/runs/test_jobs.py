from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from sigstudy.runs.jobs import MAX_ATTEMPTS, run_next_job
from sigstudy.runs.kinds import RUN_KINDS, RunKind
from sigstudy.runs.lifecycle import start_run
from sigstudy.runs.models import Job, Run, Worker
from sigstudy.runs.rules import cancel_run, catch_up_with_release, retry_run
from sigstudy.runs.workers import recover_abandoned_jobs
from sigstudy.studies.changes import changing
from sigstudy.studies.models import Study
from tests.factories import make_member, make_study, run_jobs
from tests.runs import steps


@pytest.fixture
def study(db, monkeypatch):
    monkeypatch.setitem(RUN_KINDS, "squares", RunKind("Squares", "tests.runs.steps.plan"))
    monkeypatch.setitem(RUN_KINDS, "chore", RunKind("Chore", "tests.runs.steps.plan", is_analysis=False))
    return Study.objects.create(name="Study")


def start(study, numbers, tolerant=True, kind="squares"):
    return start_run(study, kind, {"numbers": list(numbers), "tolerant": tolerant})


def finish(run):
    run_jobs()
    run.refresh_from_db()
    return run


def test_stages_run_in_order(study):
    run = finish(start(study, range(10)))
    assert (run.state, steps.load_number(run, "total")) == ("done", 285)
    assert not Job.objects.exists()


def test_progress_counts_the_items_of_the_present_stage(study):
    run = start(study, range(10))
    run_next_job("worker")
    run_next_job("worker")
    run.refresh_from_db()
    assert (run.activity, run.items_done, run.items_total) == ("Squaring", 4, 10)


def test_a_poisonous_item_fails_alone_after_a_few_tries(study):
    run = finish(start(study, [1, 2, steps.POISON, 3, 4]))
    assert (run.state, steps.load_number(run, "total")) == ("done", 30)
    assert run.summary["gave up"] == [steps.POISON, MAX_ATTEMPTS, "ValueError: poison"]


@pytest.mark.parametrize(
    ("number", "tolerant", "error"),
    [
        (steps.POISON, False, "ValueError: poison"),
        (steps.DISK_FULL, True, "The disk is full"),
        (steps.REFUSED, True, "Choose other numbers."),
    ],
)
def test_a_run_fails_with_its_cause_and_blames_no_item(study, number, tolerant, error):
    run = finish(start(study, [1, number], tolerant))
    assert run.state == "failed"
    assert run.error.startswith(error)
    assert run.summary == {}


def test_a_cancelled_run_saves_nothing_more_and_a_retry_resumes_it(study):
    run = start(study, range(10))
    run_next_job("worker")
    run_next_job("worker")
    steps.meanwhile.append(lambda: cancel_run(run))
    assert finish(run).state == "cancelled"
    assert run.tables.count() == 4
    assert retry_run(run, None) == run
    assert steps.load_number(finish(run), "total") == 285


def test_a_finished_analysis_is_repeated_once_and_only_on_other_data(study):
    run = finish(start(study, range(5)))
    assert retry_run(run, None) == run
    with changing(study):
        pass
    again = finish(retry_run(run, None))
    assert run != again == retry_run(run, None)
    assert steps.load_number(again, "total") == steps.load_number(run, "total") == 30


def test_a_worker_wrongly_taken_for_dead_cannot_save_a_second_result(study):
    run = start(study, range(4))
    run_next_job("worker")
    steps.meanwhile.append(lambda: (recover_abandoned_jobs(), run_jobs()))
    run_next_job("silent worker")
    assert (finish(run).state, steps.load_number(run, "total")) == ("done", 14)


def test_only_the_jobs_of_silent_workers_are_taken_back(study):
    for name, silence in (("alive", 1), ("dead", 60)):
        Worker.objects.create(name=name, seen_at=timezone.now() - timedelta(seconds=silence))
        start(study, [1]).jobs.update(state="running", worker=name, claim=name, attempts=1)
    recover_abandoned_jobs()
    assert list(Job.objects.order_by("pk").values_list("state", flat=True)) == ["running", "queued"]


def test_a_job_that_keeps_killing_workers_is_given_up(study):
    run = start(study, [7])
    run_next_job("worker")
    for _ in range(MAX_ATTEMPTS):
        run.jobs.filter(state="queued").update(state="running", claim="dead", attempts=F("attempts") + 1)
        recover_abandoned_jobs()
    assert finish(run).summary["gave up"] == [7, MAX_ATTEMPTS, "The worker stopped while it was doing this."]


def test_what_was_computed_before_an_erasure_is_computed_again(study):
    run = start(study, [3])
    run_next_job("worker")
    steps.meanwhile.append(lambda: Study.objects.update(removals=1))
    run_next_job("worker")
    assert not run.tables.exists()
    assert steps.load_number(finish(run), "total") == 9


def test_a_job_survives_the_deletion_of_its_study(study):
    start(study, [3])
    steps.meanwhile.append(study.delete)
    run_jobs()
    assert not Run.objects.exists()


def test_uploads_go_before_analyses(study):
    analysis, chore = start(study, [1]), start(study, [1], kind="chore")
    run_next_job("worker")
    assert (analysis.jobs.count(), chore.jobs.count()) == (1, 2)


def test_newer_data_outdates_a_run(study):
    run = finish(start(study, [1]))
    assert not run.outdated
    with changing(study):
        pass
    assert Run.objects.get(pk=run.pk).outdated


def test_a_new_release_analyses_each_study_again_once(db):
    study = make_study()
    run_jobs()
    earlier = list(study.runs.values_list("pk", flat=True))
    catch_up_with_release()
    assert study.runs.count() == 2
    study.runs.update(version="0.0.1")
    for _ in range(2):
        catch_up_with_release()
    assert list(study.runs.exclude(pk__in=earlier).values_list("pk", flat=True)) == [
        max(earlier) + 1,
        max(earlier) + 2,
    ]


@pytest.mark.parametrize("dashboard", ["ageing:drift", "verification:dashboard"])
def test_an_empty_dashboard_follows_the_upload_that_will_fill_it(study, admin_client, dashboard):
    chore = start(study, [1], kind="chore")
    page = admin_client.get(reverse(dashboard, args=[study.pk]))
    assert reverse("runs:progress", args=[study.pk, chore.pk]) in page.text


def test_a_page_says_when_no_worker_is_alive(study, client):
    client.force_login(make_member(study, "uploader"))
    start(study, [1])
    assert "No worker is alive" in client.get(study.get_absolute_url()).text
    Worker.objects.create(name="worker", seen_at=timezone.now())
    assert "No worker is alive" not in client.get(study.get_absolute_url()).text
