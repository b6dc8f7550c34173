"""Which analysis a page shows, and what it says of it."""

import io

import pandas as pd
import pytest
from django.urls import reverse

from ageing.methods import FitSettings
from ageing.methods.parameters import PARAMETERS, Family, Parameter
from ageing.models import Fit
from ageing.runs import ANALYSIS, set_fit_settings
from sigstudy.runs.models import CachedPage
from sigstudy.runs.rules import default_run
from sigstudy.studies.changes import changing
from tests.ageing.dashboards.studies import analysed
from tests.ageing.dashboards.test_pages import open_study, read_pages, url, words
from tests.factories import export, report

pytestmark = pytest.mark.django_db


def choose(client, study, **choices):
    target = client.post(url("drift", study), {"groups": "18-21, 59-72"} | choices).url
    analysed(study)
    return study.runs.get(pk=target.rpartition("=")[2])


def test_running_again_takes_todays_fit_settings(client):
    study = open_study(client)
    analysed(study)
    old = choose(client, study, baseline="2")
    set_fit_settings(study, FitSettings(cutoff_hz=6), None)
    client.post(reverse("runs:retry", args=[study.pk, old.pk]))
    analysed(study)
    new = study.runs.filter(automatic=False).latest("pk")
    assert (new.settings["fit"]["cutoff_hz"], new.settings["choices"]["baseline"], new.outdated) == (
        6,
        "2",
        False,
    )
    assert "was fitted at a cut-off that follows" in read_pages(client, study, f"?run={old.pk}")["validity"]


@pytest.mark.parametrize("outdated", [False, True])
def test_making_choices_the_default_lands_on_them(client, outdated):
    study = open_study(client)
    analysed(study)
    chosen = choose(client, study, baseline="2")
    if outdated:
        with changing(study):
            pass
        analysed(study)
    landing = client.post(url("make_default", study, chosen.pk), follow=True)
    assert "change from session 2" in landing.text and "Make these the default" not in landing.text
    default = analysed(study)
    assert (default == chosen) != outdated
    assert (default.settings["choices"]["baseline"], default.outdated) == ("2", False)


def test_the_direction_of_a_change_does_not_depend_on_the_baseline(client):
    study = open_study(client, subjects=12, sessions=6, signatures=3)
    first = analysed(study).summary["questions"]["time"]["findings"]
    late = choose(client, study, baseline="5").summary["questions"]["time"]["findings"]
    planted = {"key": "stroke_width", "label": "Stroke width", "direction": "falls"}
    assert planted in first and planted in late
    assert "changes" not in {found["direction"] for found in late}


def test_someone_whose_fits_all_fail_has_not_dropped_out(client):
    study = open_study(client, subjects=5, sessions=3)
    analysed(study)
    with changing(study):
        study.subjects.get(code="SYN001").sessions.get(label="3").delete()
        theirs = Fit.objects.filter(signature__session__subject__code="SYN002")
        theirs.exclude(signature__session__label="1").update(quality="failed", measures={})
    analysed(study)
    attendance = pd.read_csv(io.StringIO(export(study)["attendance.csv"]))
    counts = attendance[["subjects", "not_analysed", "paired", "missed", "dropped_out"]]
    assert counts.to_numpy().tolist() == [[5, 0, 0, 0, 0], [5, 1, 4, 0, 0], [4, 1, 3, 0, 1]]
    assert "Of them left out" in report(study) and "signed only once" not in report(study)


def test_the_fit_pages_say_whether_poor_fits_are_used(client):
    study = open_study(client)
    analysed(study)
    poor = study.signatures.first()
    poor.fits.update(quality="poor", note="It stopped short.")

    def said():
        return words(client.get(url("fits", study)).text + client.get(poor.get_absolute_url()).text)

    assert "only good fits enter" in said() and "left out of the ageing" in said()
    client.post(url("make_default", study, choose(client, study, include_poor_fits="on").pk))
    assert "good and poor fits enter" in said() and "left out of the ageing" not in said()


def test_the_codebook_gives_the_unit_that_sizes_are_in(client):
    study = open_study(client)
    analysed(study)
    codebook = pd.read_csv(io.StringIO(export(study, ink=True)["codebook.csv"]))
    assert codebook.query("column in ['size', 'D']").unit.tolist() == ["mm"] * 7


def test_pages_are_drawn_again_from_the_tables_alone_even_once_a_measure_is_added(client, monkeypatch):
    study = open_study(client, subjects=10)
    analysed(study)
    before = read_pages(client, study)
    added = Parameter("Grip", "N", "A measure of a later release.", Family.PRESSURE, float)
    monkeypatch.setitem(PARAMETERS, "grip", added)
    monkeypatch.setattr("sigstudy.results.cache._code_digest", lambda: "of a later release")
    assert read_pages(client, study) == before
    assert CachedPage.objects.filter(code="of a later release").count() >= 5
    assert "no values of Grip" in client.get(url("trajectories", study), {"parameter": "grip"}).text
    assert client.get(study.signatures.first().get_absolute_url()).status_code == 200
    assert default_run(study, ANALYSIS).has_results
