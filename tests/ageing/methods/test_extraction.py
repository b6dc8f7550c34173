import dataclasses
import tracemalloc

import numpy as np
import pytest

from ageing.methods import PARAMETERS, FitError, FitSettings, extraction, fit, model, summarise
from ageing.methods.outcome import try_fit
from ageing.methods.parameters import LOGNORMAL, Scale
from sigstudy.pen.collection import read_collection
from sigstudy.pen.signature import Signature
from tests.ageing.methods.lognormals import clock, decibels, known_strokes, path, textbook_velocity, written

LIFTS = [(0.5, 0.62), (1.3, 1.5)]
SECOND = np.arange(100) / 100
NOISE = np.random.default_rng(0).normal(size=(300, 2)) @ [1, 1j]


def summary_of(signature):
    return summarise(signature, fit(signature))


def assert_honest(signature, result):
    """The SNR is that of all strokes against a signal that covers each pen stroke and nothing else."""
    rebuilt = textbook_velocity(result.strokes, result.time)
    assert decibels(result.velocity, rebuilt) == pytest.approx(result.snr_db, abs=1e-3)
    ends = np.array([(signature.t[s][0], signature.t[s][-1]) for s in signature.pen_strokes])
    assert result.time[result.bounds[:-1]] == pytest.approx(ends[:, 0])
    assert result.time[result.bounds[1:] - 1] == pytest.approx(ends[:, 1], abs=1 / result.rate_hz)
    assert np.all(np.diff(model.peak_times(result.strokes)) >= 0)


@pytest.mark.parametrize(
    "settings", [FitSettings(), FitSettings(4, 15), FitSettings(20, 30), FitSettings(10, 35)]
)
def test_the_target_is_reached(settings):
    signature = written(known_strokes(0), lifts=LIFTS)
    result = fit(signature, settings)
    assert result.snr_db >= settings.target_snr_db
    assert not result.poor
    assert_honest(signature, result)


def test_the_target_sets_the_strokes_but_not_the_snr_at_the_budget():
    strokes = known_strokes(0)
    strokes[::4, 1] /= 3
    low, usual, high = (fit(written(strokes), FitSettings(10, target)) for target in (15, 25, 35))
    assert len(low.strokes) < len(usual.strokes) < len(high.strokes)
    assert low.snr_budget_db == usual.snr_budget_db == high.snr_budget_db


@pytest.mark.parametrize("seed", range(4))
def test_known_strokes_are_recovered(seed):
    true = known_strokes(seed, interval=0.2)
    found = fit(written(true), FitSettings(10)).strokes
    assert model.peak_times(found) == pytest.approx(model.peak_times(true), abs=0.005)
    assert found[:, 1] == pytest.approx(true[:, 1], rel=0.08)
    assert np.abs(np.angle(np.exp(1j * (found - true)[:, 2:4]))).mean() < 0.15
    assert found[:, 4].mean() == pytest.approx(true[:, 4].mean(), abs=0.06)
    assert found[:, 5].mean() == pytest.approx(true[:, 5].mean(), abs=0.015)


def test_the_cut_off_by_tempo_recovers_the_means():
    true = [known_strokes(seed) for seed in range(20)]
    found = [fit(written(strokes)).strokes for strokes in true]
    assert sum(map(len, found)) == pytest.approx(sum(map(len, true)), rel=0.05)
    mu, sigma = np.vstack(found)[:, 4:].mean(axis=0) - np.vstack(true)[:, 4:].mean(axis=0)
    assert abs(mu) < 0.1 and abs(sigma) < 0.01


@pytest.mark.parametrize(
    ("name", "change", "size"),
    [
        ("mu", {"mu": -1.8}, -0.2),
        ("mu", {"mu": -1.45}, 0.15),
        ("sigma", {"sigma": 0.2}, -0.05),
        ("sigma", {"sigma": 0.3}, 0.05),
        ("n_strokes", {"count": 18, "interval": 0.12}, 4),
    ],
)
def test_planted_changes_keep_at_least_half_their_size(name, change, size):
    def mean(**hand):
        return np.mean([summary_of(written(known_strokes(seed, **hand)))[name] for seed in range(20)])

    assert 0.5 < (mean(**change) - mean()) / size < 1.2


@pytest.mark.parametrize("factor", [1, 1j, 1e-4 * np.exp(2j), 1e3 * np.exp(-1j)])
def test_moving_turning_and_scaling_change_only_the_size(factor):
    signature = written(known_strokes(2), lifts=LIFTS)
    moved = path(signature.t, (signature.x + 1j * signature.y + 7000 - 300j) * factor, signature.pen_down)
    expected = summary_of(signature)
    for key, value in summary_of(moved).items():
        if key not in ("width", "height") and PARAMETERS[key].scale != Scale.DEVICE:
            scaled = abs(factor) if PARAMETERS[key].scale == Scale.LENGTH else 1
            assert value == pytest.approx(expected[key] * scaled, rel=1e-3, nan_ok=True), key


def test_the_sampling_rate_and_an_irregular_clock_hardly_matter():
    def means(times):
        summaries = [summary_of(written(s, times(s))) for s in map(known_strokes, range(30))]
        names = ("n_strokes", "d_norm", "mu", "sigma", "peak_interval", "size")
        return np.mean([[summary[name] for name in names] for summary in summaries], axis=0)

    def irregular(strokes):
        time = clock(strokes, 120)
        return time + np.random.default_rng(0).uniform(0, 0.008, len(time)) * (time > 0)

    for times in (lambda s: clock(s, 133), lambda s: clock(s, 200), irregular):
        assert means(times) == pytest.approx(means(clock), rel=0.03)


def test_fits_repeat_exactly_whatever_the_pen_does_in_the_air():
    signature = written(known_strokes(3), lifts=LIFTS)
    waved = dataclasses.replace(signature, x=np.where(signature.pen_down, signature.x, 1e6))
    assert np.array_equal(fit(signature).strokes, fit(waved).strokes)
    assert [summary_of(signature)[key] for key in LOGNORMAL] == [summary_of(waved)[key] for key in LOGNORMAL]


def test_dots_and_ticks_are_covered():
    signature = written(known_strokes(4), lifts=[(0.5, 0.595), (0.605, 0.695), (0.715, 0.8)])
    assert [s.stop - s.start for s in signature.pen_strokes][1:3] == [1, 2]
    result = fit(signature)
    assert not result.poor
    assert_honest(signature, result)


def test_a_small_mark_keeps_its_stroke_though_the_target_does_not_need_it():
    strokes = np.vstack([known_strokes(5, interval=0.2), [3.5, 100, 0, 0, -1.6, 0.25]])
    found = fit(written(strokes, lifts=[(3.1, 3.6)])).strokes
    assert model.peak_times(found)[-1] == pytest.approx(model.peak_times(strokes)[-1], abs=0.01)


def test_very_quick_writing_reaches_the_target():
    for seed in range(5):
        signature = written(known_strokes(seed), lifts=LIFTS)
        assert not fit(dataclasses.replace(signature, t=signature.t * 0.35)).poor


@pytest.mark.parametrize("points", [SECOND, np.exp(9j * SECOND), SECOND[:20] ** 2])
def test_movements_unlike_writing_get_an_honest_fit(points):
    signature = path(SECOND[: len(points)], points)
    result = fit(signature)
    assert_honest(signature, result)
    assert list(summarise(signature, result)) == list(PARAMETERS)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (np.exp(9j * SECOND[:6]), "6 points of ink"),
        (NOISE, "noise"),
        (NOISE.cumsum(), "noise"),
        (np.convolve(NOISE, [1, 4, 6, 4, 1]), "noise"),
        (np.zeros(6), "6 points of ink"),
        ((-1.0) ** np.arange(100), "noise"),
        (SECOND > 0.5, "noise"),
    ],
)
def test_a_few_points_or_noise_give_no_measure_at_all(points, cause):
    outcome = try_fit(path(np.arange(len(points)) / 100, points), FitSettings())
    assert (outcome.quality, outcome.measures) == ("failed", {})
    assert cause in outcome.note


@pytest.mark.parametrize("rate_hz", [40, 60, 400])
def test_writing_is_not_taken_for_noise_at_any_usual_rate(rate_hz):
    for strokes in map(known_strokes, range(5)):
        assert not fit(written(strokes, clock(strokes, rate_hz), LIFTS, noise=4)).poor


def test_poor_fits_say_why(monkeypatch):
    flick = fit(path(SECOND[:20] / 400, SECOND[:20]))
    assert flick.poor
    assert "times as long as the ink" in flick.flaw
    monkeypatch.setattr(extraction, "_GROWTH_ROUNDS", 0)
    stalled = fit(written(known_strokes(0, interval=0.07)))
    assert stalled.poor
    assert stalled.flaw == f"The fit stopped at {stalled.snr_db:.2f} dB, short of the 25 dB target."


@pytest.mark.parametrize("signature", [path(SECOND, SECOND * 0), path(SECOND, SECOND, np.arange(100) % 2)])
def test_a_pen_that_never_moves_is_refused(signature):
    with pytest.raises(FitError, match="does not move"):
        fit(signature)


def flickering(pen_strokes, rate_hz):
    """Two points down and one in the air, over and over."""
    t = np.arange(3 * pen_strokes - 1) / rate_hz
    return Signature(t, np.sin(9 * t), np.cos(7 * t), np.arange(len(t)) % 3 < 2)


@pytest.mark.parametrize(
    ("pen_strokes", "rate_hz", "cause"),
    [(10_001, 20, "10,001 pen strokes"), (500, 3000, "which no hand does")],
)
def test_lifts_that_would_swamp_the_solver_are_refused_before_any_work(
    pen_strokes, rate_hz, cause, monkeypatch
):
    monkeypatch.delattr(extraction, "low_pass")
    with pytest.raises(FitError, match=cause):
        fit(flickering(pen_strokes, rate_hz))


def test_a_second_of_chattering_contact_is_still_fitted():
    assert len(fit(flickering(66, 200)).bounds) == 67


@pytest.mark.parametrize("values", [(3, 25), (100, 25), (10, 0), (10, 60), (float("nan"), 25)])
def test_settings_out_of_range_are_refused(values):
    with pytest.raises(ValueError, match="must be between"):
        FitSettings(*values)


def test_memory_is_linear_on_a_page_without_a_single_lift():
    def peak_bytes(count):
        signature = written(known_strokes(0, count))
        tracemalloc.start()
        result = fit(signature)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert not result.poor
        assert len(result.strokes) == pytest.approx(count, rel=0.1)
        return peak

    fit(written(known_strokes(0)))  # loads the kernels
    assert peak_bytes(3400) < min(5 * peak_bytes(850), 100e6)  # 3,400 strokes are 51,000 points


def test_real_signatures_are_fitted_leanly_and_repeatably(svc2004_zip):
    entries = [e for e in read_collection(svc2004_zip) if e.name.endswith(("S1.TXT", "S2.TXT", "S3.TXT"))]
    entries.sort(key=lambda entry: entry.identity.subject)
    results = [fit(entry.signature) for entry in entries]
    assert len(results) == 120
    assert not any(result.poor for result in results)
    assert np.mean([len(result.strokes) for result in results]) <= 24
    assert np.mean([result.length_ratio for result in results]) <= 1.4
    summaries = [summarise(entry.signature, result) for entry, result in zip(entries, results, strict=True)]
    for name, least in {"d_norm": 0.75, "peak_interval": 0.75, "mu": 0.75, "sigma": 0.65}.items():
        values = np.reshape([summary[name] for summary in summaries], (40, 3))
        between, within = 3 * values.mean(axis=1).var(ddof=1), values.var(axis=1, ddof=1).mean()
        assert (between - within) / (between + 2 * within) >= least, name
