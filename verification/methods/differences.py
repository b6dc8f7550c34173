"""How two signatures differ once their movements are aligned."""

import math
from collections.abc import Iterable

import numpy as np

from sigstudy.pen.signature import Floats
from verification.methods.alignment import Alignment, align
from verification.methods.along_path import residuals
from verification.methods.movement import ALIGNED, COLUMNS, FUNCTIONS, Movement
from verification.methods.workspace import Workspace


def align_movements(a: Movement, b: Movement) -> Alignment:
    channels = ALIGNED if a.has_pressure and b.has_pressure else ALIGNED - 1
    return align(a.functions[:, :channels], b.functions[:, :channels])


def differences(workspace: Workspace, pairs: Iterable[tuple[int, int]]) -> dict[str, Floats]:
    """One value for each pair (a, b), NaN where either signature lacks the channel.

    In standard deviations: `alignment`, the root of the cost a point, and the residual of each of COLUMNS.
    As logarithms of b over a: `duration` and `pressure_level`. In radians: `tilt`, between the mean pen axes.
    """
    basis, known = "movement xy" if workspace.xy_only else "movement", workspace.pairs
    found, signs = [], []
    for a, b in pairs:
        key = (basis, a, b) if a < b else (basis, b, a)
        if key not in known:
            known[key] = _measure(workspace[key[1]], workspace[key[2]])
        found.append(known[key])
        signs.append(1.0 if a < b else -1.0)
    rows = np.frombuffer(b"".join(found), "<f4").reshape(-1, 4 + FUNCTIONS).astype(float)
    alignment, duration, pressure, tilt, *means = rows.T
    overall = {
        "alignment": alignment,
        "duration": duration * signs,
        "pressure_level": pressure * signs,
        "tilt": tilt,
    }
    return overall | {name: np.mean(means[columns], axis=0) for name, columns in COLUMNS.items()}


def _measure(a: Movement, b: Movement) -> bytes:
    cost, path = align_movements(a, b)
    duration, pressure, *axis = (b.levels - a.levels).tolist()
    if a.recording.device != b.recording.device:
        pressure = math.nan
    overall = math.sqrt(cost / (len(a.time) + len(b.time))), duration, pressure, math.hypot(*axis)
    return np.concatenate([overall, residuals(a.functions, b.functions, path)], dtype="<f4").tobytes()
