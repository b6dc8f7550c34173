import io
import re
from zipfile import ZipFile

import pandas as pd
import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from ageing.models import Fit
from ageing.runs import ANALYSIS
from sigstudy.studies.changes import changing
from sigstudy.studies.consent import erase_subject, set_withdrawn
from sigstudy.studies.models import Session, Study
from tests.ageing.dashboards.studies import analysed
from tests.factories import export, make_member, make_study, report

pytestmark = pytest.mark.django_db

PAGES = ["drift", "trajectories", "groups", "ages", "compare", "people", "participants", "validity"]


def url(name, study, *more):
    return reverse(f"ageing:{name}", args=[study.pk, *more])


def words(html):
    return " ".join(strip_tags(re.sub(r"(?s)<(script|style).*?</\1>", "", html)).split())


def read_pages(client, study, query=""):
    texts = {}
    for name in PAGES:
        response = client.get(url(name, study) + query)
        assert response.status_code == 200
        texts[name] = words(response.text)
        assert not re.search(r"\b(nan|inf|NaN)\b", response.text)
    return texts


def open_study(client, **options):
    study = make_study(**{"signatures": 2, "forgeries": 0} | options)
    client.force_login(make_member(study, "analyst"))
    return study


def test_an_empty_study_says_what_to_upload(client):
    study = Study.objects.create(name="Empty")
    client.force_login(make_member(study, "analyst"))
    assert all("Upload signatures" in text for text in read_pages(client, study).values())


def test_one_session_without_ages_says_what_to_add(client):
    study = open_study(client, sessions=1)
    study.subjects.update(birth_date=None)
    analysed(study)
    texts = read_pages(client, study)
    assert "Drift needs a second session" in texts["drift"]
    assert "birth date or year" in texts["groups"]


def test_a_study_of_forgeries_alone_has_nothing_to_analyse(client):
    study = open_study(client)
    study.signatures.update(genuine=False)
    analysed(study)
    assert all("No genuine signature" in text for text in read_pages(client, study).values())
    assert len(export(study)["drift.csv"].splitlines()) == 1
    assert "no drift to show" in report(study)


def test_too_few_subjects_and_no_dates_get_plain_messages(client):
    study = open_study(client, subjects=2, signatures=1)
    Session.objects.update(date=None)
    analysed(study)
    drift = read_pages(client, study)["drift"]
    assert "Too few subjects: 2, and at least 3 are needed." in drift
    assert drift.count("A change per year needs dates") == 1


def test_poor_fits_are_announced_on_every_page_whether_left_out_or_let_in(client):
    study = open_study(client)
    analysed(study)
    with changing(study):
        Fit.objects.filter(signature=study.signatures.first()).update(quality="poor")
    analysed(study)
    assert all("1 poor fit is left out" in text for text in read_pages(client, study).values())
    assert "1 still gives the measures that need no fit" in words(report(study))
    target = client.post(url("drift", study), {"groups": "18-21", "include_poor_fits": "on"}).url
    analysed(study)
    assert "1 poor fit is included" in words(client.get(target).text)


def test_choices_start_one_run_and_can_become_the_default_for_export_and_report(client):
    study = open_study(client, subjects=6, sessions=3)
    study.subjects.update(hand="right")
    study.subjects.filter(code="SYN001").update(hand="left")
    default = analysed(study)
    choices = {"baseline": "2", "hand": "right", "groups": "40+; 18 to 39"}

    target = client.post(url("groups", study), choices).url
    assert client.post(url("groups", study), choices).url == target
    assert analysed(study) == default
    run = study.runs.filter(kind=ANALYSIS).latest("pk")
    texts = read_pages(client, study, f"?run={run.pk}")
    assert run.inputs["subjects"] == 5
    assert "change from session 2" in texts["drift"]
    assert "40+ vs 18–39" in texts["groups"]
    tables = ZipFile(io.BytesIO(client.post(url("tables", study, run.pk)).getvalue()))
    assert pd.read_csv(tables.open("drift.csv")).baseline.eq(2).all()

    client.post(url("make_default", study, run.pk))
    analysed(study)
    assert "SYN001" not in export(study)["sessions.csv"]
    assert "of 5 subjects (only: hand right)" in words(report(study))
    assert "Change from session 2 was assessed" in words(report(study))


def test_filters_that_match_nobody_say_so(client):
    study = open_study(client)
    analysed(study)
    target = client.post(url("drift", study), {"groups": "18-21", "min_age": 110}).url
    analysed(study)
    assert "No subject matches the filters" in client.get(target).text


def test_a_bad_choice_is_explained_and_starts_nothing(client):
    study = open_study(client)
    analysed(study)
    for choices, message in [
        ({"groups": "18-30, 30-40"}, "18–30 and 30–40 overlap"),
        ({"groups": "young"}, "“young” is not a range of ages"),
        ({"groups": "40-20"}, "“40-20” is not a range of ages"),
        ({"groups": ","}, "Give between 1 and 20 groups"),
        ({"groups": "18-21", "min_age": 50, "max_age": 20}, "below the youngest age"),
        ({"groups": "18-21", "baseline": "9"}, "Select a valid choice"),
    ]:
        assert message in client.post(url("drift", study), choices).text
    assert study.runs.count() == 1


def test_another_studys_run_and_malformed_queries_are_not_found(client):
    foreign, study = analysed(make_study("Other", signatures=1, forgeries=0)), open_study(client)
    analysed(study)
    for query in (f"run={foreign.pk}", "run=x", f"run={10**30}", "parameter=x"):
        assert client.get(f"{url('trajectories', study)}?{query}").status_code == 404
    assert client.get(url("run", study, foreign.pk)).status_code == 404
    for action in ("check_cutoffs", "make_default", "tables"):
        assert client.post(url(action, study, foreign.pk)).status_code == 404


def test_a_runs_tables_are_refused_once_a_subject_has_withdrawn(client):
    study = open_study(client)
    run = analysed(study)
    set_withdrawn(study.subjects.first(), True, None)
    assert "has withdrawn consent" in client.post(url("tables", study, run.pk), follow=True).text


def test_an_erased_run_shows_the_erasure_and_nobodys_values(client):
    study = open_study(client)
    run = analysed(study)
    erase_subject(study.subjects.first(), None)
    assert all("was erased" in text for text in read_pages(client, study, f"?run={run.pk}").values())


def test_a_large_study_draws_outliers_and_any_chosen_subject(client, monkeypatch):
    monkeypatch.setattr("ageing.figures.drift.MOST_POINTS", 4)
    monkeypatch.setattr("ageing.figures.trajectories.MOST_SUBJECTS", 2)
    study = open_study(client, subjects=6)
    analysed(study)
    page = client.get(url("trajectories", study), {"subject": "SYN003"}).context["page"]
    assert page["panel"]["chart"]["csv"].splitlines()[1].startswith("2,6,")  # the box of session 2, n = 6
    assert {row.split(",")[0] for row in page["chart"]["csv"].splitlines()[1:]} == {
        "SYN001",
        "SYN003",
        "SYN006",
    }


def test_sizes_in_another_unit_are_said_to_be_left_out(client):
    study = open_study(client)
    study.signatures.filter(session__label="2", session__subject__code="SYN001").update(unit="px")
    analysed(study)
    said = (
        "Only recordings in mm are compared, and 2 in another unit or from another device count as missing."
    )
    assert said in client.get(url("drift", study), {"family": "size"}).text
    assert f"Size: {said}" in words(report(study))


def test_a_run_keeps_its_count_of_the_flagged_signatures_that_it_includes(client):
    study = open_study(client, forgeries=1)
    study.signatures.update(flags="")
    study.signatures.filter(session__subject__code="SYN001").update(flags="Gap: samples are missing.")
    run, said = analysed(study), "4 of the 12 signatures analysed are flagged"
    study.signatures.update(flags="")
    run.pages.all().delete()
    assert all(said in text for text in read_pages(client, study).values())
    assert "?show=flagged" in client.get(url("drift", study)).text
    assert said in words(report(study))


def test_the_trend_within_a_session_is_drawn_for_the_chosen_parameter(client):
    study = open_study(client)
    analysed(study)
    page = words(client.get(url("validity", study), {"parameter": "duration"}).text)
    assert re.findall(r"\S+(?= through a session)", page) == ["Duration"]
