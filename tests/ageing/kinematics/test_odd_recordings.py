"""Whatever a reader accepts is measured without an error or a warning."""

import math

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from ageing.methods.kinematics.movement import kinematics
from sigstudy.pen import ReadError, ReadOptions
from sigstudy.pen.samples import Samples, assemble
from tests.ageing.kinematics.drawing import loops, recorded, spiral, writing
from tests.ageing.methods.lognormals import path

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")

WITHOUT_MOVING = {"duration", "in_air_time", "in_air_share", "width", "height", "pen_lifts"}


def known(signature):
    found = kinematics(signature)
    assert not any(map(math.isinf, found.values()))
    return {name for name, value in found.items() if not math.isnan(value)}


@pytest.mark.parametrize("held", [1, 3, 150])
def test_a_pen_that_moves_only_in_the_air(held):
    down = np.tile([True] * held + [False], 5)[:-1]
    assert known(path(np.arange(len(down)) / 100, np.cumsum(~down) * (1 + 1j), down)) == WITHOUT_MOVING


def test_over_an_hour_of_ink_gives_what_needs_no_resampling():
    long = recorded(lambda t: spiral(t, 4000), 4000, 5, pressure=lambda t: 1 + t)
    more = {"size", "spiral_spacing", "spiral_deviation", "mean_pressure", "pressure_variation"}
    assert known(long) == WITHOUT_MOVING | more


def test_over_an_hour_in_the_air_loses_only_the_path_there():
    t = np.r_[np.arange(100) / 100, 1000, 2000, 4000 + np.arange(100) / 100]
    found = known(path(t, loops(t), (t < 1) | (t >= 4000)))
    assert "path_length" in found and "in_air_path" not in found


def test_ten_thousand_pen_strokes():
    t = np.arange(59_998) / 100
    found = kinematics(path(t, 30 * t, np.arange(len(t)) % 6 < 4))
    assert (found["pen_lifts"], found["mean_speed"], found["speed_peaks"]) == pytest.approx((9_999, 30, 1))
    assert found["in_air_path"] == pytest.approx(9_999 * 0.03 * 30)


def test_a_browsers_irregular_clock():
    t = np.r_[0, np.random.default_rng(0).choice([0.001, 0.008, 0.017, 0.025], 230).cumsum()]
    found, steady = kinematics(path(t, loops(t))), kinematics(recorded(loops, t[-1], 1000))
    for name in ("path_length", "mean_speed", "width", "height", "jerk", "speed_peaks", "tremor_frequency"):
        assert found[name] == pytest.approx(steady[name], rel=0.02), name


def test_writing_is_no_spiral_and_has_every_other_measure():
    assert set(kinematics(writing())) - known(writing()) == {"spiral_spacing", "spiral_deviation"}


PLACES = st.one_of(st.integers(-2, 2), st.integers(-(10**17), 10**17).map(lambda n: n / 1e6))
STEPS = st.sampled_from([0, 1e-6, 0.001, 0.01, 0.01, 0.01, 0.02, 0.05, 2])
POINTS = st.tuples(PLACES, PLACES, STEPS, st.sampled_from([1, 1, 1, 0]), st.integers(0, 2))


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(POINTS, min_size=5, max_size=30), st.booleans(), st.booleans())
def test_anything_that_is_read(points, fixed_rate, lifts_stated):
    x, y, steps, down, pressure = np.array(points, float).T
    starts = np.zeros(len(x), bool) if lifts_stated else None
    samples = Samples(x, y, steps.cumsum(), down > 0, starts, pressure, fixed_rate=fixed_rate)
    try:
        signature = assemble(samples, "", ReadOptions())
    except ReadError:
        reject()
    assert known(signature) >= WITHOUT_MOVING
