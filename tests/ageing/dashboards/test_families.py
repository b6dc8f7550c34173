"""What the pages say of each measure comes from its record, and they show a family at a time."""

import re
from html import unescape

import numpy as np
import pytest

from ageing import codebook
from ageing.methods.parameters import PARAMETERS, Family
from ageing.methods.statistics.analysis import analyse
from ageing.methods.statistics.options import Options
from ageing.pages.families import FIGURE_1, FIGURE_2
from ageing.report import report_section
from ageing.results import summary_of
from ageing.runs import ANALYSIS, analysis_basis, as_choices
from sigstudy.results.export import Extras
from sigstudy.runs.inputs import amend_inputs
from sigstudy.runs.models import Run
from sigstudy.runs.storage import save_table
from sigstudy.studies.models import Study
from tests.ageing.dashboards.test_pages import url, words
from tests.ageing.statistics.tables import study
from tests.factories import make_member

pytestmark = pytest.mark.django_db

RISING = ["mu", "sigma", "n_strokes", "duration", "in_air_time", "size", "mean_speed"]


@pytest.fixture(scope="module")
def analysis():
    table, rng = study(subjects=30), np.random.default_rng(0)
    table[RISING] += table.day.to_numpy()[:, None] / 365
    table["width"] += rng.normal(size=len(table)) * table.day / 365
    table["theta_f"] = rng.uniform(-np.pi, np.pi, len(table))
    table["device"] = np.where(table.subject == "P0", "B", "A")
    return analyse(table.drop(columns="spiral_spacing").assign(unit="mm", session_id=1, subject_id=1))


@pytest.fixture
def run(analysis, client):
    home = Study.objects.create(name="Study")
    settings = as_choices(Options()) | analysis_basis(home)
    run = home.runs.create(kind=ANALYSIS, revision=0, settings=settings, state=Run.State.DONE)
    run.summary, run.inputs = summary_of(run, analysis), {"left_out": {}}
    run.save()
    for name, table in analysis.tables.items():
        save_table(run, name, table)
    amend_inputs(run, analysis.tables["inputs"])
    client.force_login(make_member(home, "analyst"))
    return run


def panels(response):
    """Each one's words, by its measure."""
    parts = re.split(r'<div class="card panel" id="(\w+)">', response.text)
    return dict(zip(parts[1::2], map(words, parts[2::2]), strict=True))


def test_families_hold_every_measure_once_and_each_finding_leads_to_its_panel(client, run):
    first = client.get(url("drift", run.study), {"run": run.pk})
    assert list(panels(first)) == FIGURE_1
    links = re.findall(r'href="([^"]+)" data-measures="[^>]+>(.*?)</a>', first.text)
    counts = [3, 3, 2, 1, 0, 2]
    assert [words(label) for _, label in links] == [
        f"{label} {count} finding{'s' * (count != 1)}"
        for label, count in zip(["The paper’s Figure 1", *Family], counts, strict=True)
    ]
    shown = {
        address: panels(client.get(address)) for link, _ in links[1:] for address in [unescape(link)[:-9]]
    }
    assert sorted(key for own in shown.values() for key in own) == sorted(
        set(PARAMETERS) - {"spiral_spacing", "stroke_width"}
    )
    assert "No analysed recording has these measures: Stroke width, Spiral spacing." in words(first.text)

    badges = [
        unescape(link).split("#") for link in re.findall(r'class="badge error" href="([^"]+)"', first.text)
    ]
    assert sorted(key for _, key in badges) == sorted([*RISING, "width"])
    assert all(f"run={run.pk}" in address and key in shown[address] for address, key in badges)
    assert "Tempo Duration rises".replace(" ", "") in words(first.text).replace(" ", "")
    assert "Width varies more within sessions" in first.text

    assert "size" in panels(client.get(url("ages", run.study), {"run": run.pk, "parameter": "size"}))
    assert client.get(url("drift", run.study), {"family": "x"}).status_code == 404


def test_cautions_stand_beside_the_results_on_pages_in_the_report_and_in_the_codebook(client, run, analysis):
    said = {
        "snr_db": PARAMETERS["snr_db"].untested,
        "snr_per_stroke": PARAMETERS["snr_per_stroke"].caution,
        "theta_f": "It hardly repeats between signatures in this study",
        "mean_pressure": "Only recordings from A are compared, and 12 in another unit or from another device",
    }
    columns = {column.name: column for column in codebook.files(analysis)["sessions"].columns}
    report = words(report_section(run, Extras()))
    for key, sentence in said.items():
        for name in ("drift", "groups", "ages"):
            shown = panels(client.get(url(name, run.study), {"run": run.pk, "parameter": key}))
            assert sentence in shown[key]
            assert sentence not in shown.get("mu", "")
        assert report.count(f"{PARAMETERS[key].label}: {sentence}") == 4  # once for each kind of test
        assert sentence in columns[key].description
    assert columns["mean_speed"].unit == "mm/s"
    assert "Mean speed (mm/s)" in report


def test_figure_2_can_be_pooled_and_then_has_no_tests(client, run):
    pooled = client.get(url("groups", run.study), {"run": run.pk, "pooled": 1})
    assert list(panels(pooled)) == FIGURE_2
    assert "so there are no tests" in pooled.text and "Corr." not in pooled.text
    assert pooled.context["page"]["panels"][0]["chart"]["data"][0]["name"] == "18–21 years (180)"


def test_an_analysis_without_the_newer_tables_has_the_same_boxes_and_its_report(client, run):
    def charts():
        run.pages.all().delete()
        page = client.get(url("drift", run.study), {"run": run.pk}).context["page"]
        return [panel["chart"] for panel in page["panels"]]

    before = charts()
    newer = ["variability", "change_quartiles", "age_group_summaries", "age_group_densities", "comparable"]
    run.tables.filter(name__in=newer).delete()
    assert charts() == before
    report = words(report_section(run, Extras()))
    assert "Mean speed (mm/s)" in report and "Spread" not in report and "flagged" not in report
    assert "Pool the" not in client.get(url("groups", run.study), {"run": run.pk, "pooled": 1}).text
