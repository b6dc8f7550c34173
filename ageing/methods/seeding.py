"""First guesses at strokes: one for each hump in the speed of a signal, or of what a fit leaves over."""

import math
from typing import NamedTuple

import numpy as np

from ageing.methods.cleaning import Complexes, Indices, Signal
from ageing.methods.kernels import helper, kernel
from ageing.methods.solver import DIRECTION, LOG_LENGTH, LOG_WIDTH, MEDIAN, SKEW, TURN
from sigstudy.pen.signature import Floats

_FLAT = 1e-9  # speeds this close are equal, so that rounding can't cut a steady movement into humps
# A stroke lasts about 3.5 deviations; half of the turn seen is put down to its neighbours.
_TURN_PER_SD = 1.75


class Humps(NamedTuple):
    shapes: Floats  # (k, 6), as the solver holds strokes
    energy: Floats
    peak: Floats


def humps(signal: Signal, skew: float, widening: float) -> Humps:
    """Cut the signal at pen lifts and minima of speed, and match a stroke to the moments of each piece.

    `widening` makes up for the tails that a stroke's neighbours hide.
    """
    return Humps(*_humps(signal.time, signal.velocity, signal.bounds, signal.rate_hz, skew, widening))


@kernel
def _humps(
    time: Floats, velocity: Complexes, bounds: Indices, rate_hz: float, skew: float, widening: float
) -> tuple[Floats, Floats, Floats]:
    speed = np.empty(len(time))
    for i in range(len(time)):
        speed[i] = math.sqrt(velocity[i].real ** 2 + velocity[i].imag ** 2) + _FLAT
    cuts = _cuts(speed, bounds)
    shapes, energy, peak = np.empty((len(cuts) - 1, 6)), np.empty(len(cuts) - 1), np.empty(len(cuts) - 1)
    for k in range(len(cuts) - 1):
        piece, chord = range(cuts[k], cuts[k + 1]), 0j
        length = centre = squares = highest = variance = swerve = 0.0
        for i in piece:
            length, chord, centre = length + speed[i], chord + velocity[i], centre + speed[i] * time[i]
            squares, highest = squares + speed[i] * speed[i], max(highest, speed[i])
        centre /= length
        for i in piece:
            lag, turned = time[i] - centre, velocity[i] * chord.conjugate()
            variance += speed[i] / length * lag * lag
            swerve += speed[i] / length * lag * math.atan2(turned.imag, turned.real)
        spread = math.sqrt(variance + 1e-6)
        shapes[k, MEDIAN], shapes[k, SKEW] = centre, skew
        shapes[k, LOG_WIDTH] = math.log(min(max(spread * widening, 0.018), 0.4))
        shapes[k, LOG_LENGTH] = math.log(length / rate_hz)
        shapes[k, DIRECTION] = math.atan2(chord.imag, chord.real)
        shapes[k, TURN] = swerve / spread * _TURN_PER_SD
        energy[k], peak[k] = squares / rate_hz, highest
    return shapes, energy, peak


@helper
def _cuts(speed: Floats, bounds: Indices) -> Indices:
    """Where each piece starts, and then the end of the last."""
    cuts, count = np.empty(len(speed) + 1, np.int64), 0
    for k in range(len(bounds) - 1):
        for i in range(bounds[k], bounds[k + 1]):
            inside = bounds[k] < i < bounds[k + 1] - 1
            if i == bounds[k] or (inside and speed[i] - speed[i - 1] < -_FLAT <= speed[i + 1] - speed[i]):
                cuts[count], count = i, count + 1
    cuts[count] = len(speed)
    return cuts[: count + 1]
