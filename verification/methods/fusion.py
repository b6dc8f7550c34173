"""The `dtw` and `fusion` matchers: differences between aligned movements."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from sigstudy.pen.signature import Floats
from verification.methods.along_path import residuals
from verification.methods.movement import ACCELERATION, PRESSURE_CHANGE, Movement
from verification.methods.workspace import Workspace

TYPICAL = {
    "alignment": 1.3,
    "acceleration": 0.4,
    "pressure_change": 0.4,
    "pressure_level": 2.2,
    "duration": 2.2,
    "size": 2.2,
}


def fusion(workspace: Workspace, references: Sequence[int], questioned: Sequence[int]) -> dict[str, Floats]:
    logs = np.array([[_log_differences(workspace, r, q) for r in references] for q in questioned]).mean(
        axis=1
    )
    typical = np.log(list(TYPICAL.values()))
    pairs = [_log_differences(workspace, a, b) for a, b in combinations(references, 2)]
    spread = np.mean(pairs, axis=0) if pairs else typical
    excess = logs - (spread + typical) / 2
    excess /= np.isfinite(excess[:, :3]).sum(axis=1, keepdims=True)
    return dict(zip(TYPICAL, -excess.T, strict=True))


def dtw(workspace: Workspace, references: Sequence[int], questioned: Sequence[int]) -> dict[str, Floats]:
    return {"alignment": 3 * fusion(workspace, references, questioned)["alignment"]}


def _log_differences(workspace: Workspace, a: int, b: int) -> Floats:
    key = (min(a, b), max(a, b))
    if key not in workspace.differences:
        first, second = workspace.functions(*key)
        cost, means = residuals(first, second, workspace.movement_path(*key))
        pressure = means[PRESSURE_CHANGE] if len(means) > PRESSURE_CHANGE else np.nan
        levels = 2 + abs(_levels(workspace[a]) - _levels(workspace[b]))
        values = [np.sqrt(cost / (len(first) + len(second))), means[ACCELERATION], pressure, *levels]
        workspace.differences[key] = np.log(np.add(values, 0.01))
    return workspace.differences[key]


def _levels(movement: Movement) -> Floats:
    pressure = np.nan if movement.pressure is None else movement.pressure.mean()
    return np.log([pressure, movement.signature.duration, movement.size])
