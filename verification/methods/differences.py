"""How two signatures differ once their movements are aligned."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.signature import Floats
from verification.methods.alignment import Alignment, align
from verification.methods.along_path import residuals
from verification.methods.movement import COLUMNS, FUNCTIONS, Movement
from verification.methods.workspace import Workspace


def align_movements(a: Movement, b: Movement) -> Alignment:
    if a.has_pressure and b.has_pressure:
        return align(a.steering, b.steering)
    return align(a.steering[:, :-1], b.steering[:, :-1])


def differences(workspace: Workspace, pairs: Iterable[tuple[int, int]]) -> dict[str, Floats]:
    """One value for each pair (a, b), NaN where either signature lacks the channel.

    In standard deviations: `alignment`, the root of the cost a point, and the residual of each of COLUMNS.
    As logarithms of b over a: `duration` and `pressure_level`. In radians: `tilt`, between the mean pen axes.
    """
    basis, known = "movement xy" if workspace.xy_only else "movement", workspace.pairs
    listed = list(pairs)
    keys = [(basis, a, b) if a < b else (basis, b, a) for a, b in listed]
    signs = np.array([1.0 if a < b else -1.0 for a, b in listed])
    if new := [key for key in dict.fromkeys(keys) if key not in known]:
        movements = {id: workspace[id] for id in {id for key in new for id in key[1:]}}
        measured = _measure([(movements[a], movements[b]) for _, a, b in new])
        known.update(zip(new, map(bytes, measured), strict=True))
    rows = np.frombuffer(b"".join(map(known.__getitem__, keys)), "<f4").reshape(-1, 4 + FUNCTIONS)
    table = np.ascontiguousarray(rows.T, dtype=float)
    (alignment, duration, pressure, tilt), means = table[:4], table[4:]
    overall = {
        "alignment": alignment,
        "duration": duration * signs,
        "pressure_level": pressure * signs,
        "tilt": tilt,
    }
    return overall | {name: means[columns].mean(axis=0) for name, columns in COLUMNS.items()}


def _measure(pairs: list[tuple[Movement, Movement]]) -> NDArray[np.float32]:
    """A row for each pair: `alignment`, `duration`, `pressure_level`, `tilt` and each function's residual."""
    rows = np.empty((len(pairs), 4 + FUNCTIONS), "<f4")
    for row, (a, b) in zip(rows, pairs, strict=True):
        cost, path = align_movements(a, b)
        row[0] = math.sqrt(cost / (len(a.time) + len(b.time)))
        row[4:] = residuals(a.functions, b.functions, path)
    levels = np.array([b.levels for _, b in pairs]) - np.array([a.levels for a, _ in pairs])
    rows[:, 1:3], rows[:, 3] = levels[:, :2], np.linalg.norm(levels[:, 2:], axis=1)
    rows[[a.recording.device != b.recording.device for a, b in pairs], 2] = np.nan
    return rows
