"""Superseded automatic runs give up their results, unless someone has used them."""

from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from ageing import runs as ageing_runs
from ageing.views import dashboards
from sigstudy.runs.models import CachedPage, ResultTable
from sigstudy.runs.rules import default_run, default_runs, request_run
from sigstudy.studies.changes import changing
from tests.factories import make_member, make_study, run_jobs

pytestmark = pytest.mark.django_db

BOTH = {"ageing", "verification"}


@pytest.fixture
def study():
    study = make_study(signatures=4)
    run_jobs()
    return study


@pytest.fixture
def analyst(study):
    client = Client()
    client.force_login(make_member(study, "analyst"))
    return client


def exclude_one(study):
    with changing(study):
        first = study.signatures.filter(excluded_reason="").earliest("pk")
        study.signatures.filter(pk=first.pk).update(excluded_reason="smudged")
    run_jobs()


def with_results(study, runs):
    return {run.kind for run in study.runs.filter(pk__in=[run.pk for run in runs]) if run.has_results}


def test_only_provenance_and_the_summary_stay(study, analyst):
    old = default_runs(study)
    exclude_one(study)
    current = default_runs(study)
    assert (with_results(study, old), with_results(study, current)) == (set(), BOTH)
    for model in (ResultTable, CachedPage):
        assert set(model.objects.values_list("run", flat=True)) == {run.pk for run in current}
    assert not study.score_sets.exclude(runs__in=current).exists()
    for run in old:
        now = study.runs.get(pk=run.pk)
        assert (now.settings, now.inputs, now.summary) == (run.settings, run.inputs, run.summary)
        assert "a newer analysis replaced it" in analyst.get(run.get_absolute_url(), follow=True).text
        assert "Summary" in analyst.get(reverse("runs:detail", args=[study.pk, run.pk])).text


def test_results_stay_until_their_successor_is_done(study):
    old = default_runs(study)
    with changing(study):
        pass
    assert with_results(study, old) == BOTH


@pytest.mark.parametrize(
    ("use", "kind", "kept"),
    [
        ("results:tables", "", BOTH),
        ("results:report", "", BOTH),
        ("results:inputs", "ageing", {"ageing"}),
        ("ageing:tables", "ageing", {"ageing"}),
        ("verification:download", "verification", {"verification"}),
        ("runs:keep", "verification", {"verification"}),
    ],
)
def test_what_was_exported_or_kept_stays(study, analyst, use, kind, kept):
    old = default_runs(study)
    url = reverse(use, args=[study.pk, *([default_run(study, kind).pk] if kind else [])])
    assert analyst.post(url).status_code == 200
    exclude_one(study)
    assert with_results(study, old) == kept
    if kind and use != "runs:keep":
        assert analyst.post(url).status_code == 200


def test_an_automatic_run_that_answered_someones_request_stays(study):
    old = default_runs(study)
    assert request_run(study, "ageing", ageing_runs.default_choices(study), None) in old
    exclude_one(study)
    assert with_results(study, old) == {"ageing"}


def test_a_page_whose_run_is_superseded_while_it_is_drawn_shows_the_successor(study, analyst, monkeypatch):
    def superseded_meanwhile(run):
        monkeypatch.undo()
        exclude_one(study)
        return dashboards.run_context(run)

    monkeypatch.setattr(dashboards, "run_context", superseded_meanwhile)
    answer = analyst.get(reverse("ageing:drift", args=[study.pk]), follow=True)
    assert answer.context["run"] == default_run(study, "ageing") and "<figure" in answer.text


def test_the_successor_is_the_default_even_if_the_clock_was_put_back(study, monkeypatch):
    earlier = timezone.now() - timedelta(hours=2)
    monkeypatch.setattr(timezone, "now", lambda: earlier)
    exclude_one(study)
    assert with_results(study, default_runs(study)) == BOTH


def test_keeping_from_a_stale_page_says_that_it_is_too_late(study, analyst):
    url = reverse("runs:keep", args=[study.pk, default_run(study, "ageing").pk])
    exclude_one(study)
    assert "Too late" in analyst.post(url).text
