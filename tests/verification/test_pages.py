import re

import pytest
from django.urls import reverse

from sigstudy.studies.changes import changing
from sigstudy.studies.models import Study
from tests.factories import make_member, make_study, report, run_jobs
from verification.pages import template_ages
from verification.results import Evaluation
from verification.views import decisions

pytestmark = pytest.mark.django_db

TABS = ("dashboard", "template_ageing", "eigenspaces", "evaluations", "enrolments")


def read(client, study, name, *ids, **query):
    response = client.get(reverse(f"verification:{name}", args=[study.pk, *ids]), query)
    assert response.status_code == 200
    return response.content.decode()


def first_link(page, pattern):
    return re.search(f'href="([^"]*{pattern}[^"]*)"', page)[1]


@pytest.fixture
def study():
    study = make_study(forgeries=2)
    run_jobs()
    return study


@pytest.mark.parametrize(
    ("design", "page", "advice"),
    [
        (None, "dashboard", "No evaluation yet"),
        ({"subjects": 1, "sessions": 1, "signatures": 1}, "dashboard", "Needs 2 genuine signatures"),
        ({"subjects": 1, "forgeries": 0}, "dashboard", "Error rates need forgeries"),
        ({"subjects": 2, "forgeries": 0, "signatures": 1}, "dashboard", "no skilled forgeries"),
        ({"subjects": 2, "sessions": 1}, "template_ageing", "This needs a second session"),
    ],
)
def test_a_study_with_too_little_data_is_told_what_to_add(client, design, page, advice):
    study = make_study(**design) if design else Study.objects.create(name="Empty")
    run_jobs()
    assert not study.runs.filter(kind="verification").exclude(state="done").exists()
    client.force_login(make_member(study, "analyst", sees_ink=True))
    pages = {name: read(client, study, name) for name in TABS}
    assert advice in pages[page]
    assert not re.search(
        r"\b(nan|NaN|None)\b", "".join(pages.values()) + report(study, ink=True).partition("</main>")[0]
    )


@pytest.mark.parametrize("sees_ink", [True, False])
def test_a_click_leads_from_rates_to_errors_to_an_explanation_with_ink_by_right(client, study, sees_ink):
    client.force_login(make_member(study, "analyst", sees_ink))
    rates = read(client, study, "dashboard", matcher="dtw")
    errors = client.get(first_link(rates, r"runs/\d+/subjects/")).content.decode()
    explained = client.get(first_link(errors, "trials/"))
    assert explained.context["matcher"] == "dtw"
    assert sum(explained.context["components"]["data"][0]["x"]) == pytest.approx(explained.context["score"])
    assert ('<svg class="ink"' in errors) == sees_ink
    assert (b"decision-overlay" in explained.content) == (b"decision-speed" in explained.content) == sees_ink
    assert ('<svg class="ink"' in read(client, study, "enrolments")) == sees_ink
    for query in ({}, {"a": "SYN003"}):
        figures = read(client, study, "eigenspaces", **query)
        assert f"Figure 1. Global features of {query.get('a', 'SYN001')}" in figures
        assert figures.count("<strong>Figure 4") == 4
        assert ("average-signature" in figures) == sees_ink


def test_ids_of_another_study_are_not_found(client, study):
    other = make_study("Other", subjects=1, sessions=1, signatures=1)
    client.force_login(make_member(other, "admin", sees_ink=True))
    run, subject = Evaluation.latest(study).run.pk, study.subjects.first().pk
    own_run = other.runs.get(kind="verification").pk
    for name, *ids in [("run", run), ("errors", own_run, subject), ("enrol", subject), ("question", subject)]:
        assert client.get(reverse(f"verification:{name}", args=[other.pk, *ids])).status_code == 404
    compared = client.get(reverse("verification:compare", args=[other.pk]), {"run": [run, own_run, "²"]})
    assert compared.url == reverse("verification:evaluations", args=[other.pk])


def test_a_long_series_has_a_short_table_whole_charts_and_its_cap_stated(client):
    study = make_study(subjects=2, sessions=30, signatures=1, forgeries=1)
    run_jobs()
    client.force_login(make_member(study, "analyst"))
    page, evaluation = read(client, study, "template_ageing"), Evaluation.latest(study)
    sessions = re.findall(r'rowgroup" colspan="6"><strong>(\d+) session', page)
    assert (len(sessions), sessions[0], sessions[-1]) == (20, "1", "29")
    for chart in template_ages(evaluation, "fusion")[:4]:
        assert (chart["data"][-1]["mode"], len(chart["data"][-1]["x"])) == ("lines", 29)
    drift = client.get(reverse("ageing:drift", args=[study.pk])).context["page"]["panels"][0]
    assert len(drift["rows"]) + len(drift["chart"]["layout"]["xaxis"]["tickvals"]) < 20
    assert "sample of the 29 sessions" in " ".join(drift["notes"])
    assert "up to 3 times the number enrolled" in page
    assert "had no cap" not in page
    study.runs.filter(pk=evaluation.run.pk).update(settings=evaluation.run.settings | {"matcher_version": 3})
    assert "had no cap" in read(client, study, "template_ageing")


def test_references_are_chosen_a_page_at_a_time_and_earlier_ones_stay_on_offer(client, study, monkeypatch):
    monkeypatch.setattr(decisions, "_SIGNATURES_PER_PAGE", 2)
    client.force_login(make_member(study, "analyst"))
    first, last = (
        re.findall(r'name="references" value="(\d+)"( checked)?', read(client, study, "enrol", pk, page=page))
        for pk in [study.subjects.first().pk]
        for page in (1, 3)
    )
    assert [bool(ticked) for _, ticked in last] == [True] * 3 + [False] * 2
    assert first == last[:3]


def test_markup_in_a_code_stays_text(client):
    study = make_study(signatures=2, sessions=3)
    with changing(study):
        study.subjects.filter(code="SYN001").update(code="<b>%{x}")
    run_jobs()
    client.force_login(make_member(study, "analyst", sees_ink=True))
    assert not any("<b>" in read(client, study, name) for name in TABS)
    traces = template_ages(Evaluation.latest(study), "fusion")[3]["data"]
    assert "&lt;b&gt;%&#123;x}" in [trace["name"] for trace in traces]
