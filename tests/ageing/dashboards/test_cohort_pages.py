"""A cohort with two tasks, a group and a score, from its files to every page, table and report."""

import io
import json
import re
from dataclasses import replace
from html import unescape

import pandas as pd
import pytest

from ageing import demo
from ageing.methods import analyse, measure
from ageing.methods.synthesis import Cohort
from sigstudy.pen import load
from sigstudy.studies.models import Study
from tests.ageing.dashboards.studies import analysed
from tests.ageing.dashboards.test_pages import read_pages, url, words
from tests.factories import export, make_member, report, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(client):
    study, _ = demo.create_demo(Cohort(subjects=14, sessions=3, signatures=1, forgeries=0, clinical=True))
    run_jobs()
    client.force_login(make_member(study, "admin"))
    return Study.objects.get(pk=study.pk)


def charts(response):
    return [
        json.loads(text)
        for text in re.findall(r'(?s)<script type="application/json">(.*?)</script>', response.text)
    ]


def choose(client, study, page, **data):
    response = client.post(url(page, study) + "?task=spiral", data)
    if response.status_code == 302:
        analysed(study)
        response = client.get(response.url)
    return response


def test_each_task_and_comparison_has_its_page_and_its_part_of_the_report(client, study):
    texts = read_pages(client, study, "?task=spiral")
    assert "Tremor power higher in patient" in texts["compare"]
    assert "of 14 people change" in texts["people"]
    assert "Participants by group" in texts["participants"]
    assert "higher in patient" not in read_pages(client, study)["compare"]

    first = client.get(url("compare", study), {"task": "spiral"})
    members = re.findall(r'(?s)<details class="members">(.*?)</details>', first.text)
    assert sorted(re.findall(r"SYN\d+", "".join(members))) == sorted(
        study.subjects.values_list("code", flat=True)
    )
    links = re.findall(r'href="(\?[^"]*question=[^"]*)"', first.text)
    assert len(links) == 5
    for link in links:
        drawn = charts(client.get(url("compare", study) + unescape(link)))
        assert drawn and all(chart["layout"]["annotations"][-1]["text"] == "Task: spiral." for chart in drawn)

    ranked = client.get(url("people", study), {"task": "spiral", "parameter": "size"})
    changes = pd.read_csv(io.StringIO(export(study)["individual_changes.csv"])).query(
        "task == 'spiral' and parameter == 'size'"
    )
    assert f"Size: {changes.reliable.sum()} of 14 people change" in words(ranked.text)
    assert ranked.context["page"]["rows"][0]["subject"] == changes.subject[changes.z.abs().idxmax()]
    assert len(charts(client.get(study.subjects.first().get_absolute_url()))) == 6

    text = words(report(study))
    assert all(
        part in text for part in ("Task: spiral", "By moca", "Bell RM", "when the study held 0 recordings")
    )
    assert "Laird" not in text  # with a covariate, no mixed model was run


def test_choices_filters_and_primary_outcomes(client, study):
    assert (
        "is not a value of group"
        in choose(client, study, "drift", groups="18-40, 41+", where="group = x").text
    )
    page = choose(client, study, "drift", groups="18-40, 41+", where="group = patient")
    assert all(
        "Only: group = patient." in chart["layout"]["annotations"][-1]["text"] for chart in charts(page)
    )

    page = choose(client, study, "compare", compare=["group"], adjust=["sex"], reference="patient")
    assert "Tremor power lower in control" in words(page.text)
    assert "adjusted for sex" in words(page.text)

    client.post(url("primary_outcomes", study), {"outcome_2": "spiral: size"})
    analysed(study)
    tests = pd.read_csv(io.StringIO(export(study)["comparisons.csv"]))
    assert set(map(tuple, tests[tests.family == "primary"][["task", "parameter"]].to_numpy())) == {
        ("spiral", "size")
    }
    assert study.audit_entries.filter(action="primary outcomes declared", detail="spiral: size").exists()


def test_default_choices_outlast_a_variable_that_is_gone(client):
    study, _ = demo.create_demo(Cohort(subjects=3, sessions=1, signatures=1, forgeries=0))
    study.settings["ageing"] |= {"compare": ["group"], "adjust": ["moca"]}
    study.save()
    run_jobs()
    client.force_login(make_member(study, "analyst"))
    assert "“group” is not a variable with values" in read_pages(client, study)["compare"]
    assert export(study)


def test_patients_differ_from_controls_on_the_public_spirals(svc2004_zip):
    folder = svc2004_zip.parent
    dataset = load(folder / "UCI-spirals.zip", folder / "UCI-spirals-subjects.csv")
    assert (dataset.table.subject.nunique(), dataset.table.task.nunique()) == (77, 3)
    dataset = replace(dataset, table=dataset.table.query("task == 'static spiral'"))
    tables = analyse(measure(dataset), task="static spiral", compare="group", adjust=["rate_hz"]).tables
    deviation = tables["comparisons"].set_index("parameter").loc["spiral_deviation"]
    assert (deviation.level, deviation.reference, deviation.finding) == ("parkinson", "control", True)
    assert deviation.estimate > 0
    assert "143 Hz for 93% of control" in tables["confounds"].statement.iloc[0]
