import numpy as np
import pytest
from scipy.signal import butter, sosfiltfilt

from ageing.methods import FitError, model
from ageing.methods.cleaning import RATE_HZ, low_pass, resample, thin
from tests.ageing.methods.lognormals import clock, decibels, known_strokes, path, written

STROKES = known_strokes(1)


def as_xy(signal):
    return np.column_stack([signal.velocity.real, signal.velocity.imag])


@pytest.mark.parametrize("cutoff", [4, 10, 30])
def test_the_filter_is_a_zero_phase_third_order_butterworth(cutoff):
    raw = resample(written(STROKES, lifts=[(0.9, 1.0)], noise=3))
    filtered = low_pass(raw, cutoff)
    sections = butter(3, cutoff, fs=RATE_HZ, output="sos")
    for piece in (slice(0, raw.bounds[1]), slice(raw.bounds[1], None)):
        expected = sosfiltfilt(sections, np.pad(raw.velocity[piece], 600, "reflect"))[600:-600]
        assert filtered.velocity[piece] == pytest.approx(expected, abs=1e-4 * np.abs(expected).max())


def test_a_steady_pen_keeps_its_speed_up_to_both_ends_of_a_short_pen_stroke():
    time = np.arange(4) / 100
    signal = low_pass(resample(path(time, time * (3 + 4j))), 10)
    assert signal.time == pytest.approx(np.arange(7) / 200)
    assert signal.velocity == pytest.approx(np.full(7, 3 + 4j))


def test_nothing_bridges_a_lift_and_a_dot_is_one_still_sample():
    time = [0, 0.01, 0.1, 0.2, 0.3, 0.4, 0.41]
    signal = resample(path(time, [0, 1, 500, 900j, 500, 50, 50 + 2j], [1, 1, 0, 1, 0, 1, 1]))
    assert signal.bounds.tolist() == [0, 3, 4, 7]
    assert signal.time == pytest.approx([0, 0.005, 0.01, 0.2, 0.4, 0.405, 0.41])
    assert signal.velocity == pytest.approx([100, 100, 100, 0, 200j, 200j, 200j])


def test_a_browsers_bursts_and_jitter_give_the_same_velocity():
    frames = clock(STROKES, 60)
    frames[1:] += np.random.default_rng(0).uniform(0, 0.006, len(frames) - 1)
    bursts = (frames[:, None] + [0, 1e-4, 2e-4]).ravel()
    signal = low_pass(resample(written(STROKES, bursts)), 10)
    exact = signal._replace(velocity=model.velocity(STROKES, signal.time) @ [1, 1j])
    assert decibels(as_xy(low_pass(exact, 10)), as_xy(signal)) > 30


def test_a_pen_that_rests_without_events_does_not_swing():
    time = np.r_[np.arange(10), 200 + np.arange(10)] / 100
    signal = resample(path(time, np.r_[np.arange(10), 9 + np.arange(10)] * 10))
    assert np.abs(signal.velocity[20:-20]).sum() / RATE_HZ < 5


@pytest.mark.parametrize("cutoff", [4, 10, 40])
def test_thinning_keeps_the_ends_and_the_total_weight(cutoff):
    signal = resample(written(STROKES, lifts=[(0.5, 0.595), (0.605, 0.7), (0.725, 0.8)]))
    time, weight, _ = thin(signal, cutoff)
    assert weight @ weight == pytest.approx(len(signal.time) / RATE_HZ)
    assert {*signal.time[signal.bounds[:-1]], *signal.time[signal.bounds[1:] - 1]} <= set(time)


def test_a_runaway_clock_is_refused():
    with pytest.raises(FitError, match="limit is 3,600 s"):
        resample(path([0, 1, 1e9], [0, 1, 2]))
