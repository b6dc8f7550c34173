"""First guesses at strokes: one for each hump in the speed of a signal, or of what a fit leaves over."""

from typing import NamedTuple

import numpy as np

from ageing.methods.cleaning import Signal
from sigstudy.pen.signature import Floats

_FLAT = 1e-9  # speeds this close are equal, so that rounding can't cut a steady movement into humps
_TURN_PER_SD = (
    1.75  # a stroke lasts about 3.5 deviations; half of the turn seen is put down to its neighbours
)


class Humps(NamedTuple):
    shapes: Floats  # (k, 6), as the solver holds strokes
    energy: Floats
    peak: Floats


def humps(signal: Signal, skew: float, widening: float) -> Humps:
    """Cut the signal at pen lifts and minima of speed, and match a stroke to the moments of each piece.

    `widening` makes up for the tails that a stroke's neighbours hide.
    """
    time, velocity, bounds, rate_hz = signal
    speed = np.abs(velocity) + _FLAT
    rise = np.diff(speed)
    cut = np.zeros(len(speed), dtype=bool)
    cut[1:-1] = (rise[:-1] < -_FLAT) & (rise[1:] >= -_FLAT)
    cut[bounds[1:] - 1] = False
    cut[bounds[:-1]] = True
    starts, owner = np.flatnonzero(cut), np.cumsum(cut) - 1

    length, chord = np.add.reduceat(speed, starts), np.add.reduceat(velocity, starts)
    share = speed / length[owner]
    centre = np.add.reduceat(share * time, starts)
    lag = time - centre[owner]
    spread = np.sqrt(np.add.reduceat(share * lag * lag, starts) + 1e-6)
    swerve = np.add.reduceat(share * lag * np.angle(velocity * chord.conj()[owner]), starts) / spread
    columns = [
        centre,
        np.log(np.clip(spread * widening, 0.018, 0.4)),
        np.full(len(starts), skew),
        np.log(length / rate_hz),
        np.angle(chord),
        swerve * _TURN_PER_SD,
    ]
    energy = np.add.reduceat(speed * speed, starts) / rate_hz
    return Humps(np.column_stack(columns), energy, np.maximum.reduceat(speed, starts))
