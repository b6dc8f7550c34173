"""Our values beside those of slow, obvious code, and of another package."""

from itertools import pairwise

import numpy as np
import pytest
from pytest import approx
from scipy.signal import find_peaks, welch

from ageing.methods.cleaning import resample
from ageing.methods.kinematics import flow, pressure, tremor
from ageing.methods.kinematics.ink import extent
from ageing.methods.kinematics.movement import kinematics
from tests.ageing.kinematics.drawing import loops, recorded, writing

BOUNDS = np.array([0, 1, 3, 60, 400])
PIECES = [slice(*ends) for ends in pairwise(BOUNDS)]


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def test_peaks(rng):
    speed = np.abs(rng.normal(size=400).cumsum())
    expected = [len(find_peaks(np.pad(speed[piece], 1), prominence=1.5)[0]) for piece in PIECES]
    assert flow._peaks(speed, BOUNDS, 1.5).tolist() == expected


def test_pauses(rng):
    speed = rng.exponential(size=400)
    states = ["".join("s" if v < 0.7 else "M" if v > 2 else "" for v in speed[piece]) for piece in PIECES]
    expected = sum(len(rest) >= 4 for state in states for rest in state.split("M"))
    assert flow._pauses(speed, BOUNDS, 0.7, 2.0, 4) == expected > 0


def test_integrals(rng):
    velocity, period = rng.normal(size=800).view(complex), 0.01
    left_over = rng.uniform(0, period, len(PIECES))
    spans = (np.diff(BOUNDS) - 1) * period + left_over
    found = flow._integrals(velocity, np.abs(velocity), BOUNDS, spans, period)
    for k, piece in enumerate(PIECES):
        jerk = np.diff(np.pad(velocity[piece], 1, "reflect"), 2) / period**2
        for totals, values in zip(found, (np.abs(velocity[piece]), np.abs(jerk) ** 2), strict=True):
            assert totals[k] == approx(np.trapezoid(values, dx=period) + values[-1] * left_over[k])


def test_pressure_weights(rng):
    t, expected = rng.uniform(0.001, 0.02, 400).cumsum(), np.zeros(400)
    for piece in PIECES[1:]:
        ends, fade = t[piece][[0, -1]], pressure.FADE * np.ptp(t[piece])
        inside = np.interp(t[piece], [ends[0], ends[0] + fade, ends[1] - fade, ends[1]], [0, 1, 1, 0])
        expected[piece] = (3 * inside**2 - 2 * inside**3) * np.gradient(t[piece])
    assert pressure._seconds_per_point(t, BOUNDS[:-1].copy(), BOUNDS[1:] - 1) == approx(expected)


def test_extent_finds_the_turn_between_samples_and_ignores_the_air():
    values = np.r_[10 - (np.arange(6) - 2.3) ** 2, 99, 5]
    assert extent(values, values < 99) == approx(10 - values[:6].min())


def test_the_spectrum():
    raw = resample(recorded(loops, 10, 200, step=0.1))
    hz, power = tremor._spectrum(raw, [0])
    parts = np.array([raw.velocity.real, raw.velocity.imag])
    density = welch(parts, 200, nperseg=400, noverlap=300, nfft=512, detrend=False)[1].sum(axis=0)
    strong = power > 0.01 * power.max()
    assert power[strong] == approx(density[: len(hz)][strong] * hz[1], rel=0.03)


@pytest.mark.parametrize(
    ("name", "theirs", "tolerance"),
    [
        ("duration", 3.0, 1e-9),
        ("in_air_time", 1.01, 0.011),  # it drops a recording's last point
        ("mean_speed", 89.634382, 0.01),
        ("peak_speed", 179.426865, 0.01),
        ("width", 46.18, 0.005),
        ("height", 13.9, 0.005),
        ("path_length", 178.372419, 0.01),
        ("pen_lifts", 2, 0),
        ("mean_pressure", 504.438424, 0.02),  # it counts landings and lifts in full
        ("pressure_variation", 0.21078, 0.02),
    ],
)
def test_handwriting_features_agrees(name, theirs, tolerance):
    """Version 1.0.9 gave these for this recording, through `by_peer` in benchmarks/kinematics.py."""
    assert kinematics(writing())[name] == approx(theirs, rel=tolerance)
