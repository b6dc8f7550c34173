"""The pen's movement between pen strokes."""

import numpy as np

from ageing.methods.cleaning import Indices
from sigstudy.pen.signature import Signature

_LEAST_FOLLOWED = 0.9  # of the time in the air


def flights(signature: Signature, lifts: Indices, landings: Indices) -> Signature | None:
    """The way from each lift to its landing, as the pen strokes of a recording. None without hover."""
    seconds = signature.t[landings] - signature.t[lifts]
    followed = landings - lifts > 2  # a single point in the air only marks the lift
    if not seconds @ followed > _LEAST_FOLLOWED * seconds.sum():
        return None
    sizes = landings - lifts + 2  # with one more point, to part this flight from the next
    ends = sizes.cumsum()
    points = (np.arange(ends[-1]) + (lifts - ends + sizes).repeat(sizes))[:-1]
    flying = np.ones(len(points), bool)
    flying[ends[:-1] - 1] = False
    return Signature(signature.t[points], signature.x[points], signature.y[points], flying)
