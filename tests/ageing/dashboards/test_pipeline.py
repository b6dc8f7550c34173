"""From stored signatures, through the workers' steps, to the export."""

import csv
import io
import json
import math

import pandas as pd
import pytest
from scipy import stats

from ageing.methods import fit, summarise
from ageing.models import Fit
from ageing.report import report_section
from ageing.runs import ANALYSIS, CUTOFF_CHECK, default_choices
from sigstudy.results.export import Extras
from sigstudy.runs.jobs import run_next_job
from sigstudy.runs.rules import keep_run, request_run, retry_run
from sigstudy.runs.storage import load_table
from sigstudy.studies.changes import changing
from sigstudy.studies.consent import set_withdrawn
from tests.ageing.dashboards.studies import analysed, findings
from tests.factories import export, make_study, report, run_jobs, store_signature

pytestmark = pytest.mark.django_db

DEMO = {"subjects": None, "sessions": 6, "signatures": 8, "forgeries": 0}


def test_the_demos_planted_ageing_is_found():
    run = analysed(make_study(**DEMO))
    planted = {"n_strokes": "rises", "d_norm": "falls", "mu": "falls", "stroke_width": "falls"}
    follow = dict.fromkeys(["duration", "strokes_per_s", "jerk", "speed_peaks"], "rises")
    follow |= dict.fromkeys(["delta_t0", "peak_interval", "snr_per_stroke", "in_air_share"], "falls")
    follow |= dict.fromkeys(["size", "width", "height", "in_air_path", "mean_speed"], "falls")
    for question in ("time", "group", "age"):
        assert planted.items() <= findings(run, question).items() <= (planted | follow).items()
    assert findings(run, "spread") == {}
    assert "† No finding. Strokes are narrower for their tempo" in report_section(run, Extras())
    assert findings(run, "time")["size"] == "falls"
    assert findings(run, "practice") == {}
    assert load_table(run, "age_estimation").finding.all()


def test_the_same_cohort_without_ageing_shows_nothing():
    run = analysed(make_study(**DEMO | {"signatures": 3}, ageing=False))
    assert run.summary["tests"] > 250
    assert not any(answer["findings"] for answer in run.summary["questions"].values())
    assert not load_table(run, "age_estimation").finding.any()


def test_drift_csv_is_the_paired_test_of_the_genuine_signatures_alone():
    study = make_study(subjects=4, forgeries=2)
    analysed(study)
    rows = [
        (
            stored.session.subject.code,
            stored.session.label,
            summarise(ink := stored.ink.load(), fit(ink))["stroke_width"],
        )
        for stored in study.signatures.filter(genuine=True)
    ]
    means = pd.DataFrame(rows).pivot_table(2, 0, 1)
    expected = stats.ttest_rel(means["2"], means["1"])

    drift = pd.read_csv(io.StringIO(export(study)["drift.csv"]))

    assert list(drift)[:7] == ["parameter", "session", "n", "estimate", "ci_low", "ci_high", "p_adjusted"]
    found = drift.set_index("parameter").loc["stroke_width"]
    assert (found.ci_low, found.ci_high, found.p) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )
    assert Fit.objects.filter(signature__genuine=False).count() == 8  # fitted, though never analysed


def test_every_exclusion_is_recorded_with_its_reason():
    study = make_study(subjects=4)
    analysed(study)
    poor, failed, excluded = study.signatures.filter(genuine=True)[:3]
    with changing(study):
        poor.fits.update(quality="poor")
        failed.fits.update(quality="failed", measures={})
        study.signatures.filter(pk=excluded.pk).update(excluded_reason="sneezed")
    set_withdrawn(study.subjects.get(code="SYN004"), True, None)

    run = analysed(study)

    assert run.inputs["left_out"] == {
        "forgeries": 3,
        "failed fit": 1,
        "excluded": 1,
        "consent withdrawn": 7,
    }
    assert load_table(run, "inputs").set_index("id").left_out[[poor.pk, failed.pk]].tolist() == [
        "",
        "failed fit",
    ]
    assert load_table(run, "sessions").signatures.sum() == run.inputs["signatures"] == 16


def test_a_rerun_gives_the_same_numbers_and_new_data_leaves_a_finished_run_alone():
    study = make_study(subjects=10, signatures=2, forgeries=0)
    keep_run(first := analysed(study))

    def stored(run):
        return {artifact.name: bytes(artifact.data) for artifact in run.tables.all()}

    with changing(study):
        pass
    before, again = stored(first), retry_run(first, None)
    run_jobs()
    assert stored(again) == before

    fits = set(Fit.objects.values_list("pk", flat=True))
    with changing(study):
        session = study.subjects.first().sessions.create(label="3")
        added = store_signature(session, study.signatures.first().ink.load())
    assert analysed(study) != first
    first.refresh_from_db()
    assert first.outdated
    assert stored(first) == before
    assert [fit.signature for fit in Fit.objects.exclude(pk__in=fits)] == [added]


def test_a_run_that_data_overtakes_says_that_it_is_outdated():
    study = make_study()
    analysed(study)
    run = request_run(study, ANALYSIS, default_choices(study), None, seed=1)
    run_next_job("test")
    with changing(study):
        study.subjects.update(sex="other")
    analysed(study)
    run.refresh_from_db()
    assert run.outdated
    assert "other" not in set(load_table(run, "sessions").sex)


def test_the_cutoff_check_refits_and_leaves_the_study_as_it_was():
    study = make_study(subjects=4, signatures=2, forgeries=0)
    run = analysed(study)
    request_run(study, CUTOFF_CHECK, default_choices(study), None)
    assert analysed(study) == run

    files = export(study)

    table = pd.read_csv(io.StringIO(files["cutoffs.csv"])).query("test == 'drift' and parameter == 'mu'")
    assert table.cutoff_hz.fillna(0).tolist() == [0, 6, 10, 15, 20]
    assert table.estimate.nunique() == 5
    assert table.estimate.iloc[0] == pd.read_csv(io.StringIO(files["drift.csv"])).estimate[2]
    assert "repeated at cut-offs of 6, 10, 15, 20 Hz" in report(study)


def test_the_codebook_describes_every_column_and_cells_stay_text():
    study = make_study(subjects=10, signatures=2, forgeries=0)
    study.subjects.filter(code="SYN001").update(code="=1+1")
    analysed(study)
    files = export(study)
    described = {(row["file"], row["column"]) for row in csv.DictReader(io.StringIO(files["codebook.csv"]))}
    for name in ("drift", "variability", "change_quartiles", "sessions", "age_group_densities", "comparable"):
        header, *rows = csv.reader(io.StringIO(files[name := f"{name}.csv"]))
        assert rows
        assert {(name, column) for column in header} <= described
        assert not any(cell in (str(math.nan), "=1+1") for row in rows for cell in row)
    assert "'=1+1" in files["sessions.csv"]
    assert json.loads(files["provenance.json"])["analyses"][0]["settings"]["fit"]["cutoff_hz"] is None


def test_a_withdrawn_subject_leaves_the_export_and_report_before_the_next_run_ends():
    study = make_study()
    analysed(study)
    assert "SYN002" in export(study)["sessions.csv"]
    set_withdrawn(study.subjects.get(code="SYN002"), True, None)
    assert not export(study)
    analysed(study)
    assert "SYN002" not in "".join(export(study).values()) + report(study)
