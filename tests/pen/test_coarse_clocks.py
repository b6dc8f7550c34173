"""The same movement must give the same recording under any clock."""

import json

import numpy as np
import pytest

from ageing.methods import fit
from ageing.methods.synthesis import Cohort
from sigstudy.pen import ReadOptions, read_bytes
from tests.pen.files import counted, lines


def movement(t):
    return 900 * t + 400 * np.sin(17 * t), 500 * np.cos(23 * t) + 300 * np.sin(7 * t)


def table(t, stamps, pressure=None):
    pressure = 300 + np.arange(len(t)) % 50 if pressure is None else pressure
    return ("t_ms,x,y,pressure\n" + lines(stamps, *np.round(movement(t)), pressure, separator=",")).encode()


def ticking(t, tick_ms):
    return np.floor(np.floor((1000 * t + 3.3) / tick_ms) * tick_ms).astype(int)


@pytest.mark.parametrize("rate", [60, 75, 100, 133.3, 200, 240, 500])
@pytest.mark.parametrize("tick_ms", [1, 4, 10, 15.625, 55])
def test_the_rate_is_points_over_time_and_the_steps_are_even(rate, tick_ms):
    t = np.arange(int(3 * rate)) / rate
    signature = read_bytes(table(t, ticking(t, tick_ms)), "a.csv")
    assert signature.recording.rate_hz == pytest.approx(rate, rel=0.01)
    assert np.diff(signature.t) == pytest.approx(1 / rate, rel=0.01)
    assert len(signature.pen_strokes) == 1


@pytest.mark.parametrize("layout", ["table", "svc", "pad"])
def test_lifts_keep_their_length_and_late_ticks_make_none(layout):
    t = np.arange(400) / 133.3
    t = t[(t < 1) | ((t > 1.2) & (t < 2)) | (t > 2.09)]
    stamps = ticking(t + np.random.default_rng(1).uniform(0, 0.006, len(t)), 15.625)
    stamps, (x, y), ones = np.maximum.accumulate(stamps), np.round(movement(t)), np.ones(len(t), int)
    points = [{"time": a, "x": b, "y": c} for a, b, c in np.array([stamps, x, y]).T.tolist()]
    breaks = [0, *(np.flatnonzero(np.diff(t) > 0.05) + 1), len(t)]
    data = {
        "table": table(t, stamps),
        "svc": counted(x, y, stamps, ones, 900 * ones, 500 * ones, 300 * ones).encode(),
        "pad": json.dumps([{"points": points[breaks[i] : breaks[i + 1]]} for i in range(3)]).encode(),
    }
    signature = read_bytes(data[layout], "a")
    assert len(signature.pen_strokes) == 3
    assert signature.t[signature.pen_down] == pytest.approx(t, abs=0.003)
    assert (signature.recording.clock_evened, signature.recording.clock_repairs) == (True, 0)


@pytest.mark.parametrize("tick_ms", [4, 15.625])
@pytest.mark.parametrize(
    "lost", [[*range(100, 105), *range(300, 304)], range(7, 600, 23)], ids=["runs", "ones"]
)
def test_lost_samples_leave_their_time(tick_ms, lost):
    t = np.delete(np.arange(600) / 200, lost)
    signature = read_bytes(table(t, ticking(t, tick_ms)), "a.csv")
    assert signature.t[signature.pen_down] == pytest.approx(t, abs=0.007)


def test_points_that_arrive_in_bursts():
    t = np.arange(400) / 200
    stamps = (np.arange(400) // 4 * 20 + np.arange(400) % 4 * 0.05).round(2)
    assert read_bytes(table(t, stamps).replace(b"t_ms", b"time"), "a.csv").t == pytest.approx(t, abs=0.001)


@pytest.mark.parametrize("kind", ["jitter", "lost samples", "only when it moves"])
def test_a_clock_that_tells_the_truth_is_kept(kind):
    rng, even = np.random.default_rng(0), np.arange(300) / 100
    dense = np.arange(3000) / 1000
    t = {
        "jitter": even + rng.uniform(0, 0.005, 300),
        "lost samples": even[rng.random(300) > 0.08],
        "only when it moves": dense[
            np.diff(np.hypot(*np.gradient(movement(dense), axis=1)).cumsum() // 90, prepend=-1) > 0
        ],
    }[kind]
    signature = read_bytes(table(t, (1000 * t).round(3)), "a.csv")
    assert not signature.recording.clock_evened
    assert signature.duration == pytest.approx(t[-1] - t[0], abs=0.03)


def test_a_told_rate_replaces_a_coarse_clock_exactly():
    t = np.arange(300) / 200
    options = ReadOptions(rate_hz=100, replace_clock=True)
    assert read_bytes(table(t, ticking(t, 4)), "a.csv", options).t == pytest.approx(2 * t)


@pytest.mark.parametrize("tick_ms", [4, 15.625])
def test_the_fit_is_the_same(tick_ms):
    true = next(iter(Cohort(subjects=1))).signature

    def mean_mu(stamps):
        data = "t_ms,x,y,pressure\n" + lines(stamps, true.x, true.y, true.pressure, separator=",")
        return fit(read_bytes(data.encode(), "a.csv")).strokes[:, 4].mean()

    assert mean_mu(ticking(true.t, tick_ms)) == pytest.approx(mean_mu(1000 * true.t), abs=0.01)
