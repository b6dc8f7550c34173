"""A clock for points that have none, from their rate and what is known of their pen strokes' times."""

from collections.abc import Sequence

import numpy as np

from sigstudy.pen.signature import Floats


def times_from_rate(sizes: Sequence[int], rate_hz: float, waits: Sequence[float]) -> Floats:
    """`waits` has the seconds from each pen stroke's end to this one's start, or 0."""
    extra = np.maximum(np.array(waits) - 1 / rate_hz, 0).cumsum()
    return np.arange(sum(sizes)) / rate_hz + extra.repeat(sizes)


def in_sequence(clocks: Sequence[Floats], starts: Sequence[float], period: float) -> Floats:
    """Each pen stroke's own clock, moved to its start, but at least a period after the one before."""
    moved, earliest = [], -np.inf
    for own, start in zip(clocks, starts, strict=True):
        moved.append(own - own[0] + max(start + own[0], earliest))
        earliest = moved[-1][-1] + period
    return np.concatenate(moved)
