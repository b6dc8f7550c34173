import numpy as np
import pytest
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve

from verification.methods import calibrate, curve
from verification.methods.rates import RESAMPLES, eer_interval


def small_tied_samples():
    rng = np.random.default_rng(0)
    for _ in range(200):
        n, m = rng.integers(1, rng.choice([3, 10, 100]), 2)
        digits = rng.integers(3)
        yield rng.normal(1, 1, n).round(digits), rng.normal(0, 1, m).round(digits)


def test_the_curve_is_scikit_learns_and_the_eer_is_its_crossing():
    for genuine, forged in small_tied_samples():
        labels = [1] * len(genuine) + [0] * len(forged)
        fmr, accepted, _ = roc_curve(labels, np.r_[genuine, forged], drop_intermediate=False)
        found = curve(genuine, forged)
        assert found.fmr == pytest.approx(fmr[::-1])
        assert found.fnmr == pytest.approx(1 - accepted[::-1])
        crossing = np.interp(0, fmr - (1 - accepted), fmr)
        low, high = sorted(found.equal_error[1:])
        assert low - 1e-9 <= crossing <= high + 1e-9


@pytest.mark.parametrize(
    ("genuine", "forged", "eer"),
    [  # as pyeer 0.5.6 gives them
        ([1, 2, 2, 3], [0, 2, 2], 3 / 8),
        ([2], [1, 2, 3], 1 / 3),
        ([1, 3], [2], 1 / 4),
        ([0, 1, 1, 1, 2], [1, 1, 0, 0, 0, 0, 2], 11 / 35),
        ([1], [2], 1),
        ([3, 3, 1], [3, 0, 0, 0], 1 / 8),
    ],
)
def test_the_eer_is_pyeers(genuine, forged, eer):
    assert curve(genuine, forged).eer == pytest.approx(eer)


def test_scores_that_tell_nothing_give_half():
    assert curve([1, 1], [1, 1, 1]).eer == 0.5


def test_a_clean_gap_is_split_evenly():
    assert curve([4, 5], [1, 2]).equal_error == (3, 0, 0)


def test_each_threshold_gives_the_rates_that_it_claims():
    for genuine, forged in small_tied_samples():
        found = curve(genuine, forged)
        for point in (found.equal_error, found.at_fmr(0.1), found.at_fnmr(0.1), found.at_fmr(0)):
            assert point.fmr == np.mean(forged >= point.threshold)
            assert point.fnmr == np.mean(genuine < point.threshold)
        assert found.at_fmr(0.1).fnmr == found.fnmr[found.fmr <= 0.1].min()
        assert found.at_fnmr(0.1).fmr == found.fmr[found.fnmr <= 0.1].min()


def test_thinning_keeps_the_ends_and_the_eer():
    rng = np.random.default_rng(1)
    whole = curve(rng.normal(3, 1, 20_000), rng.normal(0, 1, 50_000))
    thin = whole.thinned(100)
    assert len(thin.fmr) <= 104
    assert thin.equal_error == whole.equal_error
    assert (thin.fmr[0], thin.fnmr[0], thin.fmr[-1], thin.fnmr[-1]) == (1, 0, 0, 1)


@pytest.mark.parametrize(("genuine", "forged"), [([], [1]), ([1], []), ([np.nan], [1])])
def test_unusable_scores_are_refused(genuine, forged):
    with pytest.raises(ValueError, match=r"at least one|finite"):
        curve(genuine, forged)


def test_the_interval_covers_the_truth_when_subjects_differ():
    rng, truth, covered = np.random.default_rng(2), norm.cdf(-1.5 / np.sqrt(2)), []
    for _ in range(100):
        genuine, forged = (list(rng.normal(rng.normal(mean, 1, (40, 1)), 1, (40, 30))) for mean in (3, 0))
        thresholds = curve(np.concatenate(genuine), np.concatenate(forged)).thinned(100).thresholds
        low, high = eer_interval(genuine, forged, thresholds)
        covered.append(low <= truth <= high)
    assert 0.87 <= np.mean(covered) < 1


def test_the_interval_is_that_of_resampling_subjects_one_draw_at_a_time():
    rng = np.random.default_rng(4)
    genuine, forged = ([rng.normal(mean, 1, n).round(1) for n in (9, 3, 14, 6, 5)] for mean in (1.5, 0))
    eers = [
        curve(*(np.concatenate(list(map(np.repeat, side, counts))) for side in (genuine, forged))).eer
        for counts in np.random.default_rng(7).multinomial(5, [0.2] * 5, RESAMPLES)
    ]
    thresholds = curve(np.concatenate(genuine), np.concatenate(forged)).thresholds
    assert eer_interval(genuine, forged, thresholds, 7) == pytest.approx(np.percentile(eers, [2.5, 97.5]))


def test_one_subject_gives_no_interval():
    assert eer_interval([np.ones(3)], [np.zeros(3)], np.array([0, 0.5, 2])) is None


def test_calibration_recovers_the_likelihood_ratio():
    rng = np.random.default_rng(3)
    genuine, forged = rng.normal(1, 1, 5_000), rng.normal(-1, 1, 50_000)
    outside = LogisticRegression(C=1e6, class_weight="balanced")
    outside.fit(np.r_[genuine, forged][:, None], [1] * len(genuine) + [0] * len(forged))
    assert calibrate(genuine, forged)[:2] == pytest.approx(
        (outside.coef_[0, 0], outside.intercept_[0]), abs=0.02
    )
    assert calibrate(genuine, forged).probability(0.5) == pytest.approx(1 / (1 + np.exp(-1)), abs=0.02)


def test_a_few_clean_scores_do_not_make_a_decision_certain():
    assert calibrate([1, 1], [0, 0]).probability(1) == pytest.approx(2 / 3, abs=0.01)
    assert calibrate([1], [1]).probability(1) == pytest.approx(0.5)
