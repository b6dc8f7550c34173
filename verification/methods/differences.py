"""How two signatures differ once their movements are aligned."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.signature import Floats
from verification.methods.alignment import Alignment, align
from verification.methods.along_path import affine_residual, residuals
from verification.methods.movement import COLUMNS, FUNCTIONS, Movement
from verification.methods.workspace import Workspace

_NAMES = ("alignment", "duration", "pressure_level", "tilt", "outline", *COLUMNS)
_MEMBERS = np.r_[tuple(COLUMNS.values())]
_SIZES = np.array([columns.stop - columns.start for columns in COLUMNS.values()])
_LEAST_LAG_RESIDUAL = 0.01  # a function may be constant


def align_movements(a: Movement, b: Movement) -> Alignment:
    if a.has_pressure and b.has_pressure:
        return align(a.steering, b.steering)
    return align(a.steering[:, :-1], b.steering[:, :-1])


def differences(workspace: Workspace, pairs: Iterable[tuple[int, int]]) -> dict[str, Floats]:
    """One value for each pair (a, b), NaN where either signature lacks the channel.

    In standard deviations: `alignment`, the root of the cost a point, and `outline`, the affine residual.
    For each of COLUMNS: its residual over the root of the larger of the two signatures' lag residuals.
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
    rows = np.frombuffer(b"".join(map(known.__getitem__, keys)), "<f4").reshape(-1, len(_NAMES))
    found = dict(zip(_NAMES, np.ascontiguousarray(rows.T, dtype=float), strict=True))
    return found | {name: found[name] * signs for name in ("duration", "pressure_level")}


def _measure(pairs: list[tuple[Movement, Movement]]) -> NDArray[np.float32]:
    """A row for each pair, in the order of _NAMES."""
    costs, outlines, gaps = np.empty(len(pairs)), np.empty(len(pairs)), np.empty((len(pairs), FUNCTIONS))
    for place, (a, b) in enumerate(pairs):
        cost, path = align_movements(a, b)
        costs[place] = cost / (len(a.time) + len(b.time))
        outlines[place] = affine_residual(a.functions, b.functions, path)
        gaps[place] = residuals(a.functions, b.functions, path)
    levels = np.array([b.levels for _, b in pairs]) - np.array([a.levels for a, _ in pairs])
    levels[[a.recording.device != b.recording.device for a, b in pairs], 1] = np.nan
    tilts = np.linalg.norm(levels[:, 2:], axis=1)
    # A function that changes quickly leaves a large residual even between genuine signatures.
    lagged = _grouped(np.array([(a.lag_residuals, b.lag_residuals) for a, b in pairs])).max(axis=1)
    scaled = _grouped(gaps) / np.sqrt(np.maximum(lagged, _LEAST_LAG_RESIDUAL))
    return np.column_stack([np.sqrt(costs), levels[:, :2], tilts, outlines, scaled]).astype("<f4")


def _grouped(values: Floats) -> Floats:
    """From a value for each function to the mean of each of COLUMNS, along the last axis."""
    sums = np.add.reduceat(values[..., _MEMBERS], _SIZES.cumsum() - _SIZES, axis=-1)
    return sums / _SIZES
