"""A change of tempo, size or rate moves what it should, and nothing else."""

import numpy as np
import pytest
from pytest import approx

from ageing.methods.kinematics.movement import kinematics
from ageing.methods.parameters import KINEMATIC, Scale
from tests.ageing.kinematics.drawing import loops, recorded, writing

POWER_OF_TIME = {"duration": 1, "in_air_time": 1, "mean_speed": -1, "peak_speed": -1}
ALL_BUT_TREMOR = [name for name in KINEMATIC if not name.startswith("tremor")]


@pytest.mark.parametrize("slower", [0.6, 0.9, 1.1, 1.4])
def test_slowing_moves_only_times_and_speeds(slower):
    base, found = kinematics(writing()), kinematics(writing(slower=slower))
    expected = {name: base[name] * slower ** POWER_OF_TIME.get(name, 0) for name in ALL_BUT_TREMOR}
    assert {name: found[name] for name in expected} == approx(expected, rel=0.007, nan_ok=True)


def test_shrinking_moves_only_lengths_and_speeds():
    base = kinematics(writing())
    expected = {name: base[name] * 0.6 ** (KINEMATIC[name].scale is Scale.LENGTH) for name in base}
    assert kinematics(writing(scale=0.6)) == approx(expected, rel=0.002, nan_ok=True)


@pytest.mark.parametrize("rate", [60, 200])
def test_the_rate_moves_nothing(rate):
    assert kinematics(writing(rate)) == approx(kinematics(writing(100)), rel=0.007, nan_ok=True)


@pytest.mark.parametrize(("rest", "pauses"), [(0.15, 0), (0.4, 1)])
@pytest.mark.parametrize("slower", [0.6, 1, 1.4, 1.8])
def test_tempo_neither_makes_nor_hides_a_pause(slower, rest, pauses):
    def position(t):
        t = t / slower
        return loops(np.minimum(t, 1) + np.maximum(t - 1 - rest, 0))

    assert kinematics(recorded(position, 2.5 * slower, 100, step=0.01))["pauses"] == pauses
