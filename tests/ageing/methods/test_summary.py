import math

import numpy as np
import pytest

from ageing.methods import FitResult, FitSettings, summarise
from ageing.methods.parameters import LOGNORMAL, PARAMETERS
from tests.ageing.methods.lognormals import path

# Two sides of length 6, 8 apart, drawn at very different paces with 0.5 s in the air between them.
SIGNATURE = path([0, 0.1, 1, 1.2, 1.5, 2], [0, 5, 6, 99, 8j, 6 + 8j], [1, 1, 1, 0, 1, 1])


def summary(strokes):
    unused = np.empty(0)
    return summarise(
        SIGNATURE,
        FitResult(np.array(strokes), unused, unused, unused, 200.0, 10.0, True, 27.0, 22.0, FitSettings()),
    )


def test_a_summary_worked_by_hand():
    strokes = [[0.1, 2, 3.0, 3.5, -1.5, 0.2], [0.3, 8, -3.0, -2.5, -1.5, 0.2], [1.3, 5, 0.0, 0.5, -1.8, 0.5]]
    t, points = np.array([0, 0.1, 1, 1.5, 2]), np.array([0, 5, 6, 8j, 6 + 8j])
    advance = np.polyfit(t, points, 1)[0]  # the line of writing
    theta_d = np.angle((2 * np.exp(3j) + 8 * np.exp(-3j) + 5) / advance)
    expected = {
        "d_norm": 5 / 8,
        "delta_t0": 0.6,
        "mu": -1.6,
        "sigma": 0.3,
        "stroke_width": -1.6 + math.log(0.2 * 0.2 * 0.5) / 3,
        "theta_d": theta_d,
        "theta_f": theta_d + 0.5,
        "n_strokes": 3,
        "snr_db": 27,
        "snr_per_stroke": 9,
        "snr_budget_db": 22,
        "duration": 2,
        "size": math.sqrt(6**2 / 12 + 4**2),
        "strokes_per_s": 2,
        "peak_interval": 0.2,
        "in_air_time": 0.5,
        "in_air_share": 0.25,
        "width": 6,
        "height": 8,
        "pen_lifts": 1,
    }
    found = summary(strokes)
    assert list(found) == list(PARAMETERS)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_one_stroke_has_no_intervals():
    found = summary([[0, 1, 0, 0, -1.5, 0.2]])
    assert [name for name in LOGNORMAL if math.isnan(found[name])] == ["delta_t0", "peak_interval"]
