"""The geometry of the ink, which needs no clock."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ageing.methods.cleaning import Complexes
from ageing.methods.kernels import kernel
from sigstudy.pen.signature import Floats, Signature


class Ink:
    """The straight steps between successive points of each pen stroke."""

    def __init__(self, signature: Signature) -> None:
        points = signature.x + 1j * signature.y
        inked = signature.pen_down[1:] & signature.pen_down[:-1]
        self.starts = points[:-1][inked]
        self.steps = points[1:][inked] - self.starts
        self.lengths = np.abs(self.steps)
        self.length = float(self.lengths.sum())

    @cached_property
    def size(self) -> float:
        """The radius of gyration. Weighted by path length, it ignores the clock and where the pen rests."""
        if not self.length:
            return math.nan
        share, middles = self.lengths / self.length, self.starts + self.steps / 2
        return math.sqrt(share @ (np.abs(middles - share @ middles) ** 2 + self.lengths**2 / 12))

    def evenly_spaced(self, count: int) -> Complexes:
        """Points at equal distances along ink that has some length."""
        reached = self.lengths.cumsum()
        along = np.arange(0.5, count) * (reached[-1] / count)
        step = reached.searchsorted(along)
        return self.starts[step] + self.steps[step] * (1 - (reached[step] - along) / self.lengths[step])


@kernel
def extent(values: Floats, pen_down: NDArray[np.bool_]) -> float:
    """From the ink's lowest value to its highest.

    The pen turns between two samples, so the samples alone would make quick writing look smaller. A parabola
    finds each turn.
    """
    low = high = values[0]
    for i in range(len(values)):
        if not pen_down[i]:
            continue
        value = values[i]
        if 0 < i < len(values) - 1 and pen_down[i - 1] and pen_down[i + 1]:
            rise, fall = value - values[i - 1], value - values[i + 1]
            if rise * fall >= 0 and rise != fall:
                value += (rise - fall) ** 2 / (8 * (rise + fall))
        low, high = min(low, value), max(high, value)
    return high - low
