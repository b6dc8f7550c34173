"""A signature's parameters, normalised as in section 3.2 of Gomez-Barrero et al. (2013)."""

import math

import numpy as np

from ageing.methods.kinematics.movement import kinematics
from ageing.methods.model import peak_times
from ageing.methods.parameters import LOGNORMAL
from ageing.methods.result import FitResult
from sigstudy.pen.signature import Floats, Signature

PAUSE_S = 0.5


def normalise(strokes: Floats) -> Floats:
    """(N, 6) strokes with t0 and both directions counted from the first stroke's start, and D over Dmax."""
    t0, _, theta_s, *_ = strokes[0]
    return (strokes - [t0, 0, theta_s, theta_s, 0, 0]) / [1, strokes[:, 1].max(), 1, 1, 1, 1]


def summarise(signature: Signature, result: FitResult) -> dict[str, float]:
    """The value of each of `PARAMETERS`; NaN where the recording has none."""
    return lognormal_measures(signature, result) | kinematics(signature)


def lognormal_measures(signature: Signature, result: FitResult) -> dict[str, float]:
    strokes = Strokes(signature, result)
    return {name: float(parameter.value(strokes)) for name, parameter in LOGNORMAL.items()}


class Strokes:
    """The quantities of one fit from which its measures are taken."""

    def __init__(self, signature: Signature, result: FitResult) -> None:
        self.signature, self.result, self.count = signature, result, len(result.strokes)
        self.t0, self.length, self.theta_s, self.theta_e, self.mu, self.sigma = result.strokes.T

    @property
    def command_interval(self) -> float:
        return (self.t0[-1] - self.t0[0]) / (self.count - 1) if self.count > 1 else math.nan

    @property
    def peak_interval(self) -> float:
        intervals = np.diff(peak_times(self.result.strokes))
        intervals = intervals[intervals <= PAUSE_S]
        return intervals.mean() if len(intervals) else math.nan

    def mean_direction(self, directions: Floats) -> float:
        return np.angle(np.exp(1j * (directions - self.theta_s[0])).sum())
