import math

import numpy as np
import pytest

from ageing.methods import FitResult, FitSettings, summarise
from tests.ageing.methods.lognormals import path

# Two sides of length 6, 8 apart, drawn at very different paces with 0.5 s in the air between them.
SIGNATURE = path([0, 0.1, 1, 1.2, 1.5, 2], [0, 5, 6, 99, 8j, 6 + 8j], [1, 1, 1, 0, 1, 1])


def summary(strokes):
    unused = np.empty(0)
    return summarise(
        SIGNATURE, FitResult(np.array(strokes), unused, unused, unused, 27.0, 22.0, FitSettings())
    )


def test_a_summary_worked_by_hand():
    strokes = [[0.1, 2, 3.0, 3.5, -1.5, 0.2], [0.3, 8, -3.0, -2.5, -1.5, 0.2], [1.3, 5, 0.0, 0.5, -1.8, 0.5]]
    theta_d = math.pi - 3  # the mean of 3, -3 and 0 rad points along π, and the first stroke along 3
    assert summary(strokes) == pytest.approx(
        {
            "d_norm": 5 / 8,
            "delta_t0": 0.6,
            "mu": -1.6,
            "sigma": 0.3,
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
        }
    )


def test_one_stroke_has_no_intervals():
    missing = [name for name, value in summary([[0, 1, 0, 0, -1.5, 0.2]]).items() if math.isnan(value)]
    assert missing == ["delta_t0", "peak_interval"]
