"""The ten global features of Tanaka and Bargiela's Table 1, scaled for one eigenspace."""

from collections.abc import Sequence

import numpy as np

from sigstudy.pen.signature import Floats
from verification.methods.workspace import Workspace

_ANGLES, _DIRECTIONS, _SIZES, _IN_LENGTH_UNITS = [4, 5, 6, 7], [6, 7], [8, 9], [3, 8, 9]


def comparable_features(workspace: Workspace, references: Sequence[int], questioned: Sequence[int]) -> Floats:
    """(signatures, up to 10), the references first: amounts as logarithms, and angles in radians.

    A feature that a reference lacks is left out. One that only a questioned signature lacks is set to the
    references' mean, where it counts neither for nor against.
    """
    movements, m = [workspace[id] for id in (*references, *questioned)], len(references)
    features = np.array([movement.global_features for movement in movements])
    rows = np.log(np.maximum(features, 1e-6))
    rows[:, _ANGLES] = features[:, _ANGLES]
    directions = rows[:, _DIRECTIONS].mean(axis=1, keepdims=True)
    rows[:, _DIRECTIONS] -= 2 * np.pi * np.round((directions - directions[0]) / (2 * np.pi))
    units = np.array([movement.recording.unit for movement in movements])
    rows[np.ix_(units != units[0], _IN_LENGTH_UNITS)] = np.nan
    if not workspace.fixed_frame:
        rows[:, _SIZES] = np.nan
    rows = rows[:, np.isfinite(rows[:m]).all(axis=0)]
    return np.where(np.isfinite(rows), rows, rows[:m].mean(axis=0))
