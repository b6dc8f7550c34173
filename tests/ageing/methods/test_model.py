import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid

from ageing.methods import model
from tests.ageing.methods.lognormals import known_strokes, textbook_velocity

TIME = np.arange(-1, 5, 2e-4)


@pytest.fixture
def strokes():
    strokes = known_strokes(0, count=6)
    strokes[2, 3] = strokes[2, 2]  # a straight one
    return strokes


def test_velocity_is_the_textbook_sum(strokes):
    assert model.velocity(strokes, TIME) == pytest.approx(textbook_velocity(strokes, TIME), abs=1e-4)


def test_position_is_its_integral(strokes):
    integral = cumulative_trapezoid(textbook_velocity(strokes, TIME), TIME, axis=0, initial=0)
    assert np.abs(model.position(strokes, TIME) - integral).max() < 0.01
    assert model.position(strokes, TIME[12000:]) == pytest.approx(model.position(strokes, TIME)[12000:])


def test_peak_times(strokes):
    fastest = [TIME[np.hypot(*textbook_velocity([stroke], TIME).T).argmax()] for stroke in strokes]
    assert model.peak_times(strokes) == pytest.approx(fastest, abs=2e-4)


def test_each_virtual_target_is_where_the_pen_would_stop_without_later_strokes(strokes):
    arcs = model.action_plan(strokes)
    stops = [model.position(strokes[: n + 1], np.array([99.0]))[0] for n in range(len(strokes))]
    assert arcs[:, -1] == pytest.approx(np.array(stops))
    assert arcs[1:, 0] == pytest.approx(arcs[:-1, -1])
