"""Checks that point a person to signatures worth a second look."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.signature import Signature

FEWEST_TO_COMPARE = 5
_OUTLINE_POINTS = 24
_UNLIKE_RATIO = 2.0
_UNLIKE_FLOOR = 0.4
_MOST_COMPARED = 200


def is_saturated(signature: Signature) -> bool:
    """Whether a tenth of the ink or more sits at the top of the pressure range."""
    if signature.pressure is None:
        return False
    pressure = signature.pressure[signature.pen_down]
    at_top = np.count_nonzero(pressure == pressure.max())
    # A coarse sensor repeats every level, so the top must also stand out from the level below it.
    below = np.count_nonzero(pressure == pressure[pressure < pressure.max()].max(initial=-1))
    return bool(at_top >= max(5, 0.1 * len(pressure), 2 * int(below)))


def fingerprint(signature: Signature) -> str:
    """The same for the same ink, whatever its file's layout, name, unit, origin, rate or y direction."""
    ink = np.array([signature.x, signature.y])[:, signature.pen_down]
    steps = abs(ink[:, 1:] - ink[:, :-1])
    # The odd scale keeps whole-numbered coordinates away from the edges of the rounding.
    coarse = np.rint(steps * (1000 * np.pi / steps.max())).astype("<u2")
    return hashlib.blake2b(coarse.tobytes(), digest_size=16).hexdigest()


def outline(signature: Signature) -> NDArray[np.float32]:
    """The shape at evenly spaced points along the ink, free of position and size, and the pace.

    Shape (2 * 24 + 1,). The distance between two outlines is small for two signatures of one person.
    """
    ink = (signature.x + 1j * signature.y)[signature.pen_down]
    along = np.concatenate([[0.0], abs(ink[1:] - ink[:-1]).cumsum()])
    points = np.interp(np.linspace(0, along[-1], 4 * _OUTLINE_POINTS), along, ink)
    points = points.reshape(-1, 4).mean(axis=1)
    points -= points.mean()
    points /= np.linalg.norm(points) or 1
    return np.concatenate([points.real, points.imag, [0.5 * np.log(signature.duration)]], dtype=np.float32)


def unlike_the_others(outlines: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Of one person's outlines, shape (n, d), those much further from the rest than is usual for them.

    Medians, so that a whole misfiled session can't vouch for itself.
    """
    if len(outlines) < FEWEST_TO_COMPARE:
        return np.zeros(len(outlines), dtype=bool)
    others = outlines[:: 1 + len(outlines) // _MOST_COMPARED]
    squared = (outlines**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * outlines @ others.T
    distance = np.median(np.sqrt(squared.clip(0)), axis=1)
    return distance > max(_UNLIKE_RATIO * np.median(distance), _UNLIKE_FLOOR)
