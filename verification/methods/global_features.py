"""The ten global features of Tanaka and Bargiela's Table 1, scaled for one eigenspace."""

from collections.abc import Sequence

import numpy as np

from sigstudy.pen.signature import Floats
from verification.methods.movement import Movement

_ANGLES, _DIRECTIONS, _IN_LENGTH_UNITS = [4, 5, 6, 7], [6, 7], [3, 8, 9]


def comparable_features(movements: Sequence[Movement], references: int) -> Floats:
    """(signatures, up to 10), the references first: amounts as logarithms, and angles in radians.

    A feature that a reference lacks is left out. One that only a questioned signature lacks is set to the
    references' mean, where it counts neither for nor against.
    """
    features = np.array([movement.global_features for movement in movements])
    rows = np.log(np.maximum(features, 1e-6))
    rows[:, _ANGLES] = features[:, _ANGLES]
    directions = rows[:, _DIRECTIONS].mean(axis=1, keepdims=True)
    rows[:, _DIRECTIONS] -= 2 * np.pi * np.round((directions - directions[0]) / (2 * np.pi))
    other_unit = [m.signature.recording.unit != movements[0].signature.recording.unit for m in movements]
    rows[np.ix_(other_unit, _IN_LENGTH_UNITS)] = np.nan
    rows = rows[:, np.isfinite(rows[:references]).all(axis=0)]
    return np.where(np.isfinite(rows), rows, rows[:references].mean(axis=0))
