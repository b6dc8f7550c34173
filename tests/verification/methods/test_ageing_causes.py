"""Updates by what was accepted, the stability of components, and the drift beside the fall."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from verification.methods import Design, Kind, Record, evaluate, plan, score_task
from verification.methods.eigenspace import eigenvalues, errors
from verification.methods.protocols import Template
from verification.methods.score_drift import drift_tables
from verification.methods.scores import ROW, Scores
from verification.methods.updating import score_updates, thresholds_for_updates


def by_table(scores):
    """A matcher of signatures whose x is their id."""
    return lambda references, questioned: scores[int(questioned.x[0])]


def test_a_template_takes_in_what_it_accepted_and_nothing_else(samples):
    def load(id):
        return replace(samples[0].signature, x=0 * samples[0].signature.x + id)

    records = [Record(id, "A", True, id // 2, id) for id in range(8)] + [
        Record(id, "A", False) for id in (8, 9)
    ]
    matcher, design = by_table([1, 1, 1, 0, 0, 0, 1, 1, 0, 1]), Design(references=2, ageing=True)
    planned = score_task(plan(records, design).tasks[0], load, {"m": matcher})["m"]
    updated = score_updates(planned, load, ("m", matcher), 0.5, design)
    assert [each.references for each in updated.templates] == [(0, 1), (0, 1, 2), (0, 1, 2, 9)]
    assert [id for template, id, kind, _ in updated if template.step == 3 and kind == Kind.SKILLED] == [8]


def test_a_subjects_threshold_for_updates_comes_from_the_others(samples, records):
    def scored(shift):
        def matcher(references, questioned):
            return shift * (references[0].digest == first) - abs(questioned.duration - references[0].duration)

        return [score_task(task, lambda id: samples[id].signature, {"m": matcher})["m"] for task in tasks]

    tasks, first = plan(records, Design("first", 1, ageing=True)).tasks, samples[0].signature.digest
    before, after = (thresholds_for_updates(scored(shift), None) for shift in (0, 0.2))
    assert before["SYN001"] == after["SYN001"] and before != after


@pytest.fixture(scope="module")
def tables(dataset):
    noise = pd.DataFrame(
        {"id": dataset.table.id, "noise": np.random.default_rng(0).random(len(dataset.table))}
    )
    matchers = ["fusion", "eigenspace", "eigenspace-global", "eigenspace-local"]
    return evaluate(
        dataset, matchers, references=4, trials=1, dimensions=1, ageing=True, measures=noise
    ).tables


def test_the_components_changes_add_up_to_the_scores(tables):
    components = tables["template_ageing_components"].groupby("matcher").estimate
    change = tables["template_ageing_ranks"].groupby("matcher").score_change
    assert components.sum().tolist() == pytest.approx(change.mean().tolist())
    assert components.is_monotonic_increasing.all() and change.is_monotonic_increasing.all()
    assert components.size()[["eigenspace", "eigenspace-global", "eigenspace-local"]].tolist() == [5, 1, 4]


def test_each_gaps_curve_has_its_equal_error(tables):
    steps = tables["template_ageing"].query("matcher == 'eigenspace-global' and template == 'fixed'")
    points = tables["template_ageing_det"].query("matcher == 'eigenspace-global'")
    for since, eer in zip(steps.sessions_since_enrolment, steps.eer, strict=True):
        own = points[points.sessions_since_enrolment == since]
        assert np.isclose((own.fmr + own.fnmr) / 2, eer).any()
    assert set(tables["template_ageing"].template) == {"fixed", "growing", "sliding", "accepted"}


def test_a_planted_link_of_drift_and_fall_is_found_and_noise_is_not():
    rng, parts, measures = np.random.default_rng(1), [], []
    for s, drift in enumerate(rng.normal(0, 1, 40)):
        templates = [Template(f"S{s}", (0,), 0, "fixed", step) for step in (0, 1)]
        parts.append(
            Scores(
                templates, np.array([(0, 2 * s, 0, 0), (1, 2 * s + 1, 0, rng.normal(-abs(drift), 0.2))], ROW)
            )
        )
        measures += [(2 * s, 5, rng.normal()), (2 * s + 1, 5 + drift, rng.normal())]
    tests = drift_tables("m", parts, pd.DataFrame(measures, columns=["id", "mu", "noise"]))[
        "template_ageing_drift"
    ]
    found = tests[tests.p_adjusted < 0.05]
    assert found[["parameter", "drift"]].to_numpy().tolist() == [["mu", "size"]]
    assert 0.7 < found.ci_low.item() < found.estimate.item() < found.ci_high.item() < 1


def test_the_papers_tables_name_their_files(dataset, tables):
    features = tables["global_features"].set_index("file")
    assert sorted(features.index) == sorted(dataset.table.file)
    row = dataset.table.iloc[0]
    signature, own = dataset.signatures([row.id])[row.id], features.loc[row.file]
    assert (own.signing_time, own.pen_strokes, own.unit) == (
        signature.duration,
        len(signature.pen_strokes),
        "mm",
    )
    assert own.width == pytest.approx(np.ptp(signature.x[signature.pen_down]), rel=0.01)
    assert own.highest_angle == pytest.approx(signature.altitude[signature.pen_down].max(), abs=0.5)
    tested = tables["scores"].query("matcher == 'fusion' and kind != 'random'").file
    assert sorted(tables["error_planes"].query("space == 'global'").file) == sorted(tested)
    assert tables["eigenvalues"].groupby(["subject", "space"]).share.sum().tolist() == pytest.approx([1] * 20)


@pytest.mark.parametrize("dimensions", [1, 3, 9])
def test_subspaces_of_any_size_match_a_plain_decomposition(dimensions):
    references, vectors = np.split(np.random.default_rng(2).normal(size=(9, 12)), [6])
    values, axes = (each[..., ::-1] for each in np.linalg.eigh(np.cov(references.T)))
    assert eigenvalues(references) == pytest.approx(values[:5])
    kept, centred = min(dimensions, 5), vectors - references.mean(axis=0)
    within = (centred @ axes[:, :kept]) ** 2
    expected = [(within / values[:kept]).sum(axis=1), (centred**2).sum(axis=1) - within.sum(axis=1)]
    assert errors(references, vectors, dimensions) == pytest.approx(np.transpose(expected))
