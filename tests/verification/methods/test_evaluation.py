import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from verification.methods import (
    Design,
    Kind,
    Pairs,
    Scores,
    alignment,
    curve,
    error_rates,
    pairs,
    plan,
    score,
    score_task,
    template_ageing,
)
from verification.methods.catalogue import MATCHERS
from verification.methods.protocols import Template
from verification.methods.scores import ROW

DESIGN = Design(references=3, trials=3, ageing=True)


@pytest.fixture(scope="module")
def load(samples):
    return lambda id: samples[id].signature


@pytest.fixture(scope="module")
def scores(records, load):
    return Scores.combine(score_task(task, load)["fusion"] for task in plan(records, DESIGN).tasks)


@pytest.fixture
def aligned(monkeypatch):
    """Every pair of series that reaches the kernel."""
    calls, kernel = [], alignment._align

    def counting(a, b, cells):
        calls.append(frozenset([a.tobytes(), b.tobytes()]))
        return kernel(a, b, cells)

    monkeypatch.setattr(alignment, "_align", counting)
    return calls


@pytest.mark.parametrize("matcher", MATCHERS)
def test_an_evaluation_gives_the_scores_of_single_decisions(matcher, records, load):
    found = list(score_task(plan(records, DESIGN).tasks[1], load, [matcher])[matcher])
    for template, id, kind, value in found[::17]:
        assert value == pytest.approx(
            score([load(r) for r in template.references], load(id), matcher), abs=1e-4
        )
        assert (records[id].subject == template.subject) == (kind != Kind.RANDOM)
        assert records[id].genuine == (kind != Kind.SKILLED)


def test_nothing_is_loaded_or_aligned_twice(records, load, aligned):
    task, loads = plan(records, DESIGN).tasks[0], []
    score_task(task, lambda id: loads.append(id) or load(id), MATCHERS)
    assert Counter(loads) == Counter(task.ids)
    assert len(aligned) == len(set(aligned)) > 100


def test_a_new_session_aligns_only_new_pairs(records, load, aligned):
    earlier, whole = (plan([r for r in records if r.session <= last], DESIGN).tasks[0] for last in (2, 3))
    stored = Pairs()
    known = score_task(earlier, load, MATCHERS, stored)
    before, stored = len(aligned), Pairs.from_bytes(stored.to_bytes())
    added = score_task(whole, load, MATCHERS, stored, known)
    assert len(aligned) == len(set(aligned)) == before + stored.added > before
    for matcher, afresh in score_task(whole, load, MATCHERS).items():
        assert added[matcher].rows["score"] == pytest.approx(afresh.rows["score"])
    assert score_task(whole, None, ["fusion"], stored)["fusion"].templates == afresh.templates
    assert (
        score_task(whole, None, MATCHERS, None, added)["eigenspace"].to_bytes()
        == added["eigenspace"].to_bytes()
    )


def test_stored_pairs_serve_neither_other_channels_nor_another_version(records, load, monkeypatch):
    task, stored = plan(records, DESIGN).tasks[0], Pairs()
    score_task(task, load, pairs=stored)
    task = replace(task, design=replace(DESIGN, xy_only=True))
    assert list(score_task(task, load, pairs=stored)["fusion"]) == list(score_task(task, load)["fusion"])
    old = stored.to_bytes()
    monkeypatch.setattr(pairs, "VERSION", -1)
    assert not Pairs.from_bytes(old)


def test_scores_come_back_from_their_stored_form(scores):
    assert list(Scores.from_bytes(scores.to_bytes())) == list(scores)


def test_rates_are_those_of_the_protocols_own_trials(scores):
    rows = [row for row in scores if not row[0].policy]
    rates = error_rates(scores.select(), Kind.SKILLED)

    def eer(rows):
        return curve(
            *([row[3] for row in rows if row[2] == kind] for kind in (Kind.GENUINE, Kind.SKILLED))
        ).eer

    assert (rates.n_genuine, rates.n_forged, rates.eer) == (4 * 3 * 12, 4 * 3 * 4, eer(rows))
    each = [eer([row for row in rows if row[0].subject == s.subject]) for s in rates.subjects]
    assert rates.per_writer_eer == pytest.approx(np.mean(each))
    assert rates.interval[0] <= rates.eer <= rates.interval[1]
    assert list(rates.at_fmr) == [0.1], "16 different forgeries cannot show an FMR of 5%"


def test_the_worst_errors_are_listed_once_each(scores):
    own = next(iter(scores.select().by_subject.values()))
    genuine, forged = own.worst(Kind.GENUINE, 3), own.worst(Kind.SKILLED, 9)
    assert (genuine[0][3], forged[0][3]) == (own.of(Kind.GENUINE).min(), own.of(Kind.SKILLED).max())
    assert (len({row[1] for row in genuine}), len(forged)) == (3, 4)


def test_a_lone_subject_without_forgeries_has_scores_but_no_rates(records, load):
    (task,) = plan(records[:18], DESIGN).tasks
    found = score_task(task, load)["fusion"]
    assert error_rates(found.select(), Kind.SKILLED) is error_rates(found.select(), Kind.RANDOM) is None
    ageing = template_ageing(found, fallback_threshold=9)
    assert {(step.fnmr, step.eer) for step in ageing.steps} == {(1, None)}


def test_template_ageing_freezes_the_threshold_and_ranks_subjects():
    templates, rows = [], []
    for subject, drop in (("steady", 0), ("ageing", 3)):
        for step in (0, 1):
            rows += [(len(templates), 0, Kind.GENUINE, value - drop * step) for value in (4, 6)]
            rows += [(len(templates), 0, Kind.SKILLED, value) for value in (0, 2)]
            templates.append(Template(subject, (1,), 0, "fixed", step, 20.0 * step))
    scores = Scores(templates, np.array(rows, ROW))
    found = template_ageing(scores, 0)
    assert found.threshold == 3
    summary = [(s.days, s.mean_score, s.fnmr, s.fmr, s.eer) for s in found.steps]
    assert summary == [(0, 5, 0, 0, 0), (20, 3.5, 0.25, 0, 0.125)]
    assert [(s.subject, s.change) for s in found.subjects] == [("ageing", -3), ("steady", 0)]
    assert template_ageing(scores.select("fixed", 0), 0) is None


def test_one_subjects_spare_signature_does_not_set_the_frozen_threshold():
    templates = [Template("A", (1,), 0, "fixed", 0), *(Template(s, (1,), 0, "fixed", 1) for s in "ABC")]
    rows = [(place, 0, Kind.GENUINE, value) for place, value in enumerate([100, 4, 4, 4])]
    rows += [(place, 0, Kind.RANDOM, 0) for place in range(4)]
    assert template_ageing(Scores(templates, np.array(rows, ROW)), 0).threshold == 2


def test_pages_can_import_the_package_without_numba():
    check = (
        "import sys, verification.methods; sys.exit(bool({'numba', 'scipy', 'django'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
