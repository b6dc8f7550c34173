"""The Archimedean spiral that fits the ink, if the ink is one."""

import math
from typing import NamedTuple

import numpy as np

from ageing.methods.cleaning import Complexes
from ageing.methods.kinematics.ink import Ink
from sigstudy.pen.signature import Floats

# What makes a spiral:
FEWEST_TURNS = 1.5
LEAST_WIDENING = 1.5  # the last radius over the first
MOST_STRAYING = 0.9  # the median radial error, in spacings; circles drawn over each other stray further

_TURN = 2 * math.pi
_MOST_POINTS = 2000
_CORE = 0.15  # of the mean radius; nearer to the centre, a small slip is a large angle
_ROUNDS, _SETTLED = 12, 1e-4


class Spiral(NamedTuple):
    spacing: float = math.nan
    deviation: float = math.nan  # the root mean square radial error, over the spacing


def spiral_of(ink: Ink) -> Spiral:
    """Fits radius = start + growth × angle, and the centre, to points spread evenly along the ink."""
    if not ink.length:
        return Spiral()
    points = ink.evenly_spaced(min(len(ink.steps), _MOST_POINTS))
    points -= points.sum() / len(points)
    for _ in range(_ROUNDS):
        turning = np.angle(points[1:] * points[:-1].conj())
        if abs(turning.sum()) < _TURN:  # most writing leaves here at once
            return Spiral()
        radius, angle, outward = _polar(points, turning)
        line = np.column_stack([np.ones(len(angle)), angle])
        start, growth = np.linalg.lstsq(line, radius)[0]
        error = radius - start - growth * angle
        # Gauss-Newton: moving the centre changes each point's radius and its angle.
        pull = outward * (1 - 1j * growth / radius)
        shift = complex(*np.linalg.lstsq(np.column_stack([line, pull.real, pull.imag]), error)[0][2:])
        if abs(shift) < _SETTLED * radius.mean():
            break
        points -= shift
    spacing, fitted = abs(growth) * _TURN, radius - error
    if (
        np.ptp(angle) >= FEWEST_TURNS * _TURN
        and fitted.max() > LEAST_WIDENING * fitted.min()
        and np.median(np.abs(error)) < MOST_STRAYING * spacing
    ):
        return Spiral(spacing, error.std() / spacing)
    return Spiral()


def _polar(points: Complexes, turning: Floats) -> tuple[Floats, Floats, Complexes]:
    """Radius, unwound angle and outward direction of the points outside the core."""
    radius, angle = np.abs(points), np.append(0, turning.cumsum())
    kept = radius > _CORE * radius.mean()
    return radius[kept], angle[kept], points[kept] / radius[kept]
