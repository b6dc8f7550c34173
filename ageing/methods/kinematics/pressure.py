"""How hard the pen presses, averaged over time and not over points."""

import math
from typing import NamedTuple

import numpy as np

from ageing.methods.cleaning import Indices
from ageing.methods.kernels import kernel
from sigstudy.pen.signature import Floats

FADE = 0.2  # of a pen stroke's duration, at each end


class Pressure(NamedTuple):
    mean: float = math.nan
    variation: float = math.nan  # the SD over the mean


def pressure_of(t: Floats, pressure: Floats, first: Indices, last: Indices) -> Pressure:
    """Of the pen strokes that run from the points `first` to the points `last`."""
    seconds = _seconds_per_point(t, first, last)
    total, impulse = seconds.sum(), seconds @ pressure
    if not impulse > 0:
        return Pressure()
    mean = impulse / total
    return Pressure(mean, math.sqrt(seconds @ (pressure - mean) ** 2 / total) / mean)


@kernel
def _seconds_per_point(t: Floats, first: Indices, last: Indices) -> Floats:
    """Fading in and out: pressure is so steep at landing and lift that each rate records it differently."""
    seconds = np.zeros(len(t))
    for k in range(len(first)):
        landing, lift = t[first[k]], t[last[k]]
        for i in range(first[k] + 1, last[k]):
            inside = min(min(t[i] - landing, lift - t[i]) / (FADE * (lift - landing)), 1.0)
            seconds[i] = inside * inside * (3 - 2 * inside) * (t[i + 1] - t[i - 1]) / 2
    return seconds
