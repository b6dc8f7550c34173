"""The `dtw` and `fusion` matchers. Neither has learned weights."""

from collections.abc import Callable, Sequence
from itertools import combinations, product

import numpy as np

from sigstudy.pen.signature import Floats
from verification.methods.differences import differences
from verification.methods.workspace import Workspace

# A component's value between two genuine signatures, roughly. It stands in for the spread of a single
# reference and puts genuine scores near 0. Where all signatures have the same channels it moves all
# scores alike, and so changes no error rate. Those of pressure and sway are rounded up and the others
# down, so that one threshold comes nearer to suiting tablets with and without them.
_TYPICAL_LOCAL = {
    "trajectory": 0.3,
    "outline": 0.1,
    "acceleration": 0.5,
    "jerk": 0.5,
    "jerk_direction": 0.45,
    "turning": 0.5,
    "turning_jerk": 0.6,
    "pressure": 0.7,
    "pressure_change": 0.5,
    "sway": 1.1,
}
_TYPICAL_LEVEL = 0.05
_TYPICAL_COST = 0.7
# A few references show their writer's variation only roughly, so it is believed only in part.
_OWN_SPREAD = 0.4
# Overall levels shift with a new pen, tablet or posture, so no one of them may cost more than a doubling.
_LEVEL_LIMIT = np.log(2)
# The local differences partly repeat one another, while each level says something of its own.
_LEVEL_WEIGHT = 1.5
# Signatures this close are copies of one recording, and say nothing of how their writer varies.
_COPY = 0.02

Found = dict[str, Floats]


def dtw(workspace: Workspace, references: Sequence[int], questioned: Sequence[int]) -> dict[str, Floats]:
    found = differences(workspace, product(references, questioned))
    distance = _to_template(_cost(found), len(references)) - _allowance(workspace, references, _cost)
    return {"alignment": -distance[0]}


def fusion(workspace: Workspace, references: Sequence[int], questioned: Sequence[int]) -> dict[str, Floats]:
    found = differences(workspace, product(references, questioned))
    distances = _to_template(np.vstack([_local(found), _levels(found)]), len(references))
    local = distances[: len(_TYPICAL_LOCAL)]
    local -= _allowance(workspace, references, _local)
    names = [*_TYPICAL_LOCAL, "duration", "pressure_level", "tilt"]
    return dict(zip(names, -distances / np.isfinite(local).sum(axis=0), strict=True))


def _cost(found: Found) -> Floats:
    return _log(found["alignment"][None] / _TYPICAL_COST)


def _local(found: Found) -> Floats:
    return _log(np.array([found[name] / typical for name, typical in _TYPICAL_LOCAL.items()]))


def _levels(found: Found) -> Floats:
    # Forgers are slow, while a practised owner speeds up, so only taking longer counts.
    levels = np.maximum(found["duration"], 0), abs(found["pressure_level"]), found["tilt"] / np.radians(30)
    return _LEVEL_WEIGHT * (np.minimum(levels, _LEVEL_LIMIT) - _TYPICAL_LEVEL)


def _to_template(distances: Floats, references: int) -> Floats:
    """From (components, pairs) to (components, questioned): midway between the mean and the nearest."""
    distances = distances.reshape(len(distances), references, -1)
    mean = _mean(distances, axis=1)
    nearest = distances[:, _mean(distances, axis=0).argmin(axis=0), np.arange(mean.shape[1])]
    return (mean + np.where(np.isnan(nearest), mean, nearest)) / 2


def _allowance(workspace: Workspace, references: Sequence[int], measure: Callable[[Found], Floats]) -> Floats:
    """(components, 1): what a writer is allowed for varying more, or less, than is typical."""
    among = differences(workspace, combinations(references, 2))
    spread = _mean(measure(among)[:, among["alignment"] > _COPY], axis=1)
    return _OWN_SPREAD * np.nan_to_num(spread)[:, None]


def _log(ratio: Floats) -> Floats:
    return np.log(np.maximum(ratio, 0.01))


def _mean(values: Floats, axis: int) -> Floats:
    """`np.nanmean`, without its warning where nothing is known."""
    counts = np.isfinite(values).sum(axis=axis)
    return np.nansum(values, axis=axis) / np.where(counts, counts, np.nan)
