import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from ageing.methods.kinematics.movement import kinematics
from tests.ageing.kinematics.drawing import at_each_rate, minimum_jerk, recorded, shaking, spiral, writing
from tests.ageing.methods.lognormals import path


@at_each_rate
def test_a_minimum_jerk_stroke(rate):
    found = kinematics(recorded(lambda t: (30 + 40j) * minimum_jerk(t), 1, rate))
    expected = {"path_length": 50, "mean_speed": 50, "peak_speed": 1.875 * 50, "width": 30, "height": 40}
    assert {name: found[name] for name in expected} == approx(expected, rel=0.003)
    assert math.exp(found["jerk"]) == approx(math.sqrt(360), rel=0.03)
    assert (found["speed_peaks"], found["pauses"], found["pen_lifts"], found["in_air_share"]) == (1, 0, 0, 0)


@pytest.mark.parametrize("seconds", [0.5, 2])
def test_its_jerk_hardly_depends_on_how_long_it_takes(seconds):
    found = kinematics(recorded(lambda t: 50j * minimum_jerk(t / seconds), seconds, 100))
    assert math.exp(found["jerk"]) == approx(math.sqrt(360), rel=0.08)


@at_each_rate
def test_three_submovements_are_three_peaks_and_more_jerk(rate):
    found = kinematics(recorded(lambda t: sum(minimum_jerk(t, k / 2, 0.5) for k in range(3)) + 0j, 1.5, rate))
    assert (found["speed_peaks"], found["pauses"]) == (3, 0)
    # Three times the squared jerk, duration and length make √(3 × 3⁵ / 3²) = 9 times the normalised jerk.
    assert math.exp(found["jerk"]) == approx(9 * math.sqrt(360), rel=0.2)


@at_each_rate
def test_dots_change_neither_jerk_nor_peaks(rate):
    plain = writing(rate)
    points, end = plain.x + 1j * plain.y, plain.t[-1]
    dotted = path(
        [*plain.t, *(end + np.arange(1, 8) / rate)],
        [*points, 0, 9j, 0, 5, 5.01, 5.01, 5],
        [*plain.pen_down, 0, 1, 0, 1, 1, 1, 1],
    )
    before, after = kinematics(plain), kinematics(dotted)
    assert after["pen_lifts"] == before["pen_lifts"] + 2
    assert (after["jerk"], after["speed_peaks"]) == approx((before["jerk"], before["speed_peaks"]), rel=0.002)


@at_each_rate
def test_pauses_are_counted_once_each_though_the_pen_flickers(rate):
    starts = np.cumsum([0, 0.3, 0.8, 0.35, 2.3, 0.3])  # moves of 0.3 s; rests of 0.5 s, 0.05 s and 2 s

    def position(t):
        flicker = 0.5 * (np.sin(9 * t) > 0.8)
        return flicker + sum(40 * 1j**k * minimum_jerk(t, start, 0.3) for k, start in enumerate(starts))

    assert kinematics(recorded(position, starts[-1] + 0.3, rate, step=0.5))["pauses"] == 2


@at_each_rate
def test_lifts_and_the_path_in_the_air(rate):
    circle = recorded(lambda t: 10 * np.exp(2j * np.pi * t), 4, rate, lifts=[(1, 1.5), (2.5, 2.8)])
    found, speed = kinematics(circle), 20 * np.pi
    assert (found["pen_lifts"], found["in_air_share"]) == approx((2, 0.2))
    expected = {"in_air_path": 0.8 * speed, "path_length": 3.2 * speed, "mean_speed": speed}
    assert {name: found[name] for name in expected} == approx(expected, rel=0.02)


def test_flights_on_both_sides_of_a_dot_are_both_measured():
    t = np.arange(101) / 100
    found = kinematics(path(t, 50 * t, (t <= 0.2) | (t == 0.5) | (t >= 0.8)))
    assert (found["in_air_path"], found["path_length"]) == approx((30, 20))


def test_missing_channels_give_missing_values():
    hovering = writing()
    kept = hovering.pen_down | np.isin(hovering.t, [1.25, 2.25])  # a reader's marker in each gap
    marked = path(hovering.t[kept], (hovering.x + 1j * hovering.y)[kept], hovering.pen_down[kept])
    full, bare = kinematics(hovering), kinematics(marked)
    lost = {name for name in full if math.isnan(bare[name]) and not math.isnan(full[name])}
    assert lost == {"in_air_path", "mean_pressure", "pressure_variation"}


@at_each_rate
def test_pressure(rate):
    pressed = recorded(spiral, 12, rate, lifts=[(5, 7)], pressure=lambda t: 400 + 100 * np.sin(4 * np.pi * t))
    found = kinematics(pressed)
    assert (found["mean_pressure"], found["pressure_variation"]) == approx((400, 0.25 / 2**0.5), rel=0.002)


def test_pressure_is_averaged_over_time_and_not_over_points():
    t = np.r_[np.arange(0, 1, 0.002), np.arange(1, 2.001, 0.02)]
    assert kinematics(replace(path(t, t), pressure=100 * t))["mean_pressure"] == approx(100, rel=0.001)


@at_each_rate
@pytest.mark.parametrize("hz", [3.5, 6.0, 7.3, 11.0])
def test_a_planted_tremor(rate, hz):
    found = kinematics(recorded(lambda t: spiral(t) + shaking(t, hz, 3), 12, rate, step=1))
    assert found["tremor_frequency"] == approx(hz, abs=0.05)
    assert found["tremor_power"] == approx(10 * math.log10(3**2 / 2 / found["size"] ** 2), abs=0.4)


@at_each_rate
def test_a_tremor_is_found_in_little_more_than_a_second(rate):
    found = kinematics(recorded(lambda t: 50 * t + shaking(t, 6, 0.5), 1.1, rate, step=0.01))
    assert found["tremor_frequency"] == approx(6, abs=0.1)


@at_each_rate
def test_whole_pixels_are_no_tremor_and_do_not_add_to_a_faint_one(rate):
    def measured(amplitude, step):
        return kinematics(recorded(lambda t: spiral(t) + shaking(t, 6, amplitude), 12, rate, step))

    steady = measured(0, 1)
    assert steady["tremor_power"] < -58 and math.isnan(steady["tremor_frequency"])
    assert measured(0.3, 1)["tremor_power"] == approx(measured(0.3, 0)["tremor_power"], abs=1.5)


def test_drawing_more_slowly_does_not_strengthen_a_tremor():
    quick, slow = (
        kinematics(recorded(lambda t, s=seconds: spiral(t, s) + shaking(t, 6, 1), seconds, 100))
        for seconds in (10, 14)
    )
    assert slow["tremor_power"] == approx(quick["tremor_power"], abs=0.2)


@pytest.mark.parametrize(("seconds", "rate"), [(0.8, 200), (12, 25)])
def test_no_tremor_is_given_where_it_cannot_be_told(seconds, rate):
    found = kinematics(recorded(lambda t: spiral(t) + shaking(t, 6, 3), seconds, rate))
    assert math.isnan(found["tremor_power"]) and math.isnan(found["tremor_frequency"])


@at_each_rate
@pytest.mark.parametrize(
    "position",
    [spiral, lambda t: spiral(12 - t), lambda t: spiral(t).conj(), lambda t: spiral(t, turns=10)],
    ids=["outward", "inward", "clockwise", "ten turns"],
)
def test_an_exact_spiral(rate, position):
    found = kinematics(recorded(position, 12, rate, lifts=[(4, 4.2), (9, 9.1)]))
    assert found["spiral_spacing"] == approx(60, rel=0.002)
    assert found["spiral_deviation"] < 0.003


@at_each_rate
def test_a_spiral_with_a_planted_wobble(rate):
    def position(t):
        return spiral(t) + 4 * np.sin(2 * np.pi * 2 * t) * np.exp(2j * np.pi * t / 4)

    found = kinematics(recorded(position, 12, rate))
    assert found["spiral_spacing"] == approx(60, rel=0.01)
    assert found["spiral_deviation"] == approx(4 / 2**0.5 / 60, rel=0.06)


@at_each_rate
def test_a_spiral_with_heavy_tremor_is_still_one(rate):
    found = kinematics(recorded(lambda t: spiral(t) + shaking(t, 5, 25), 12, rate, step=1))
    assert found["spiral_spacing"] == approx(60, rel=0.15)
    assert 0.15 < found["spiral_deviation"] < 0.35


@at_each_rate
def test_whole_pixels_do_not_lengthen_the_path(rate):
    angle = 6 * np.pi
    length = 60 / (4 * np.pi) * (angle * math.hypot(1, angle) + math.asinh(angle))
    drawn = recorded(lambda t: spiral(t, 30), 30, rate, step=1)
    found = kinematics(drawn)
    assert (found["path_length"], found["mean_speed"]) == approx((length, length / 30), rel=0.01)
    assert np.hypot(np.diff(drawn.x), np.diff(drawn.y)).sum() > 1.05 * length


@pytest.mark.parametrize(
    "position",
    [
        lambda t: 100 * np.exp(3j * t),
        lambda t: (100 + t) * np.exp(3j * t),
        lambda t: (100 + 5 * t + 40 * np.sin(1.1 * t)) * np.exp(6j * t),
        lambda t: spiral(t, turns=1.3),
        lambda t: 20 * t + 30 * np.exp(6j * t),
    ],
    ids=["a circle", "a circle that creeps", "untidy circles", "too few turns", "a row of loops"],
)
def test_what_is_no_spiral(position):
    found = kinematics(recorded(position, 12, 100))
    assert math.isnan(found["spiral_spacing"]) and math.isnan(found["spiral_deviation"])
