"""Keeps a page small however long its recordings are."""

import numpy as np
from numpy.typing import NDArray

from verification.methods.measures import Pen

_MOST_POINTS = 2000


def thinned(pen: Pen) -> NDArray[np.bool_]:
    """Which points of ink to draw: evenly spaced ones, and both ends of every pen stroke."""
    count, lifts = len(pen.time), np.diff(pen.pen_stroke) > 0
    spaced = np.arange(count) % (count // _MOST_POINTS + 1) == 0
    return spaced | np.append(True, lifts) | np.append(lifts, True)
