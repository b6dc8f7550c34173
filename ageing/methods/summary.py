"""From a signature and its fit to its measures."""

import math
from functools import cached_property

import numpy as np

from ageing.methods.kinematics.movement import kinematics
from ageing.methods.model import peak_times
from ageing.methods.parameters import LOGNORMAL
from ageing.methods.result import FitResult
from sigstudy.pen.signature import Floats, Signature

_PAUSE_CYCLES = 5  # of the tempo's cut-off; half a second in a usual signature


def normalise(strokes: Floats) -> Floats:
    """(N, 6) strokes with t0 and both directions counted from the first stroke's start, and D over Dmax.

    This is the normalisation of section 3.2 of Gomez-Barrero et al. (2013).
    """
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

    signature: Signature
    result: FitResult
    count: int
    length: Floats
    theta_s: Floats
    theta_e: Floats
    mu: Floats
    sigma: Floats

    def __init__(self, signature: Signature, result: FitResult) -> None:
        self.signature, self.result, self.count = signature, result, len(result.strokes)
        self.t0, self.length, self.theta_s, self.theta_e, self.mu, self.sigma = result.strokes.T

    @property
    def command_interval(self) -> float:
        return (self.t0[-1] - self.t0[0]) / (self.count - 1) if self.count > 1 else math.nan

    @property
    def peak_interval(self) -> float:
        intervals = np.diff(peak_times(self.result.strokes))
        intervals = intervals[intervals <= _PAUSE_CYCLES / self.result.tempo_hz]
        return intervals.mean() if len(intervals) else math.nan

    @property
    def log_width(self) -> float:
        return (self.mu + np.log(self.sigma)).mean()

    def mean_direction(self, directions: Floats) -> float:
        """From the line of writing. The paper counts from the first stroke, which hardly repeats."""
        return np.angle(self.length @ np.exp(1j * directions) * self._advance.conjugate())

    @cached_property
    def _advance(self) -> complex:
        """Points along the least-squares line of the ink's position on time."""
        t, x, y = (
            values[self.signature.pen_down]
            for values in (self.signature.t, self.signature.x, self.signature.y)
        )
        return complex((t - t.mean()) @ (x + 1j * y))
