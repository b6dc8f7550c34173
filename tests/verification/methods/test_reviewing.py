"""Paired differences, rates by group, and likelihood ratios."""

from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

from tests.needs import need
from verification.methods import Kind, Scores, calibrate, curve
from verification.methods.calibration import empirical_bounds
from verification.methods.groups import group_rates, share_interval
from verification.methods.paired import differences
from verification.methods.protocols import Template
from verification.methods.ratios import Ratios, cross_validated, least_cllr
from verification.methods.scores import ROW


def scores_of(genuine, forged):
    """A row of each for a subject. Subject s has the reference 1000·s, and the ids after it."""
    rows = [
        (s, 1000 * s + 1 + place, kind, score)
        for s, own in enumerate(zip(genuine, forged, strict=True))
        for place, (kind, score) in enumerate([(kind, each) for kind in (0, 1) for each in own[kind]])
    ]
    return Scores([Template(f"S{s}", (1000 * s,), 1) for s in range(len(genuine))], np.array(rows, ROW))


def writers(rng, count, separation=2.0):
    offsets = rng.normal(0, 0.7, (count, 1))
    return offsets + rng.normal(separation, 1, (count, 20)), offsets + rng.normal(0, 1, (count, 20))


def test_pairing_sees_a_small_steady_gain_that_separate_intervals_would_miss():
    genuine, forged = writers(np.random.default_rng(0), 30)
    both = {"better": scores_of(genuine + 0.25, forged), "worse": scores_of(genuine, forged)}
    (found,) = differences({name: lambda each=each: [each] for name, each in both.items()})
    assert (
        found.eer_difference
        == curve((genuine + 0.25).flat, forged.flat).eer - curve(genuine.flat, forged.flat).eer
    )
    assert -0.06 < found.ci_low < found.eer_difference < found.ci_high < 0
    assert (found.matcher, found.forgeries, found.n_subjects) == ("better", "skilled", 30)


def test_rates_by_group_are_counted_by_each_signatures_session():
    genuine, forged = writers(np.random.default_rng(1), 6)
    ids = [1000 * s + n for s in range(6) for n in range(41)]
    facts = pd.DataFrame(
        {"subject": [id // 1000 for id in ids], "session": [int(0 < id % 1000 <= 10) for id in ids]}, ids
    )
    facts["age"] = np.array([30, 31, 70, 71, 74.9, np.nan])[facts.subject]
    facts["device"], facts["site"], facts["score"] = (
        np.where(facts.session, "new", "old"),
        "one",
        facts.subject * 1.5 + facts.session,
    )
    rows = pd.DataFrame(group_rates(scores_of(genuine, forged), Kind.SKILLED, 1.0, facts)).set_index("level")
    assert list(rows.index[:5]) == ["25 to under 45", "65 to under 75", "(not given)", "new", "old"]
    assert list(rows.variable[5:]) == ["score"] * 3
    older = rows.loc["65 to under 75"]
    assert (older.fnmr, older.fmr, older.n_subjects) == (
        np.mean(genuine[2:5] < 1),
        np.mean(forged[2:5] >= 1),
        3,
    )
    assert older.fnmr_ci_low < older.fnmr < older.fnmr_ci_high
    assert (rows.fnmr["new"], rows.n_forged["new"], rows.n_forged["old"]) == (
        np.mean(genuine[:, :10] < 1),
        0,
        120,
    )


def test_a_groups_interval_covers_although_errors_come_together():
    rng = np.random.default_rng(2)
    ends = [share_interval(rng.binomial(100, rng.beta(0.3, 5.7, 12)), np.full(12, 100)) for _ in range(400)]
    assert np.mean([low <= 0.05 <= high for low, high in ends]) > 0.94
    assert np.median([high - low for low, high in ends]) < 0.2


def test_ratios_are_held_to_lir():
    need(find_spec("lir"), "lir, of the extra `oracle`")
    from lir.algorithms.bayeserror import elub
    from lir.data.models import LLRData
    from lir.metrics import cllr, cllr_min

    for seed, separation in enumerate([0.5, 2, 5]):
        ratios = cross_validated(
            scores_of(*writers(np.random.default_rng(seed), 12, separation)), Kind.SKILLED
        )
        labels = np.repeat([1, 0], 240)
        theirs = LLRData(features=np.concatenate(ratios), labels=labels)
        assert (ratios.cllr, least_cllr(*ratios)) == pytest.approx((cllr(theirs), cllr_min(theirs)), abs=1e-9)
        free = np.random.default_rng(seed).normal([[separation / 2], [-separation / 2]], 1, (2, 240))
        assert empirical_bounds(*free) == pytest.approx(elub(free.flatten(), labels), abs=1e-6)


def test_a_writers_ratios_owe_nothing_to_their_own_scores():
    genuine, forged = writers(np.random.default_rng(3), 8)
    before = cross_validated(scores_of(genuine, forged), Kind.SKILLED)
    genuine[0, 1:] = 50  # all but one of the first writer's, which sorts to the same place
    genuine[0, 0] = low = np.sort(np.delete(genuine, 0, 0).flat)[0] - 1e-3
    after = cross_validated(scores_of(genuine, forged), Kind.SKILLED)
    assert after.genuine[0] == pytest.approx(calibrate(genuine[1:].flat, forged[1:].flat).log_ratio(low))
    assert after.cllr != before.cllr


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_a_ratio_is_bounded_by_the_data_at_any_scale(scale):
    rng = np.random.default_rng(4)
    calibration = calibrate(scale * rng.normal(9, 1, 200), scale * np.r_[rng.normal(0, 1, 29), -300])
    low, high = 10 ** calibration.log_ratio([-99 * scale, 99 * scale])
    assert 1 / 205 < low < 1 / 20 and 10 < high <= 31


def test_a_few_absurd_scores_do_not_spoil_the_others_ratios():
    genuine, forged = writers(np.random.default_rng(5), 10, 4)
    before = cross_validated(scores_of(genuine, forged), Kind.SKILLED).cllr
    forged[:, 0] = -1e9
    assert cross_validated(scores_of(genuine, forged), Kind.SKILLED).cllr == pytest.approx(before, abs=0.02)


def test_no_evidence_costs_one_bit_and_the_tippett_curves_span_all():
    assert Ratios(np.zeros(3), np.zeros(5)).cllr == 1
    points = Ratios(np.array([0.0, 1, 2]), np.array([-1.0, 0])).tippett()
    assert (points[0].tolist(), points[-1, 1:].tolist(), points[-2, 1]) == (
        [-1, 1, 1],
        [0, 0],
        pytest.approx(1 / 3),
    )
