"""The `dtw` and `fusion` matchers. Neither has learned weights: every component counts the same."""

from collections.abc import Callable, Sequence
from itertools import permutations, product

import numpy as np

from sigstudy.pen.signature import Floats
from verification.methods.differences import differences
from verification.methods.workspace import Workspace

# A component's value between two genuine signatures, to one digit. It stands in for the spread of a single
# reference and puts genuine scores near 0. It moves all scores alike, so it changes no error rate.
_TYPICAL_LOCAL = {
    "trajectory": 0.2,
    "acceleration": 0.5,
    "jerk": 0.6,
    "jerk_direction": 0.5,
    "pressure": 0.4,
    "pressure_change": 0.4,
}
_TYPICAL_LEVEL = 0.05
_TYPICAL_COST = 0.7
# Overall levels shift with a new pen, tablet or posture, so no one of them may cost more than a doubling.
_LEVEL_LIMIT = np.log(2)
# Signatures this close are copies of one recording, and say nothing of how their writer varies.
_COPY = 0.02

Distances = Callable[[dict[str, Floats]], list[Floats]]


def dtw(workspace: Workspace, references: Sequence[int], questioned: Sequence[int]) -> dict[str, Floats]:
    excess = _excess(workspace, references, questioned, lambda d: [_log(d["alignment"] / _TYPICAL_COST)])
    return {"alignment": -excess[0]}


def fusion(workspace: Workspace, references: Sequence[int], questioned: Sequence[int]) -> dict[str, Floats]:
    excess = _excess(workspace, references, questioned, _fusion_distances)
    votes = np.isfinite(excess[: len(_TYPICAL_LOCAL)]).sum(axis=0)
    return dict(zip([*_TYPICAL_LOCAL, "duration", "pressure_level", "tilt"], -excess / votes, strict=True))


def _fusion_distances(found: dict[str, Floats]) -> list[Floats]:
    found = found | {"trajectory": (4 * found["shape"] + found["speed"]) / 5}
    local = [_log(found[name] / typical) for name, typical in _TYPICAL_LOCAL.items()]
    # Forgers are slow, while a practised owner speeds up, so only taking longer counts.
    levels = np.maximum(found["duration"], 0), abs(found["pressure_level"]), found["tilt"] / np.radians(30)
    return local + [np.minimum(level, _LEVEL_LIMIT) - _TYPICAL_LEVEL for level in levels]


def _excess(
    workspace: Workspace, references: Sequence[int], questioned: Sequence[int], distances: Distances
) -> Floats:
    """(components, questioned): the distance to the references, less half of the mean distance among them.

    The first is midway between the mean distance and that to the nearest reference. Only half of the second
    is taken off, because a few references show their writer's variation only roughly.
    """
    found = np.array(distances(differences(workspace, product(references, questioned))))
    found = found.reshape(-1, len(references), len(questioned))
    mean = _mean(found, axis=1)
    nearest = found[:, _mean(found, axis=0).argmin(axis=0), np.arange(len(questioned))]
    among = differences(workspace, permutations(references, 2))
    spread = _mean(np.array(distances(among))[:, among["alignment"] > _COPY], axis=1)
    return (mean + np.where(np.isnan(nearest), mean, nearest) - np.nan_to_num(spread)[:, None]) / 2


def _log(ratio: Floats) -> Floats:
    return np.log(np.maximum(ratio, 0.01))


def _mean(values: Floats, axis: int) -> Floats:
    """`np.nanmean`, without its warning where nothing is known."""
    counts = np.isfinite(values).sum(axis=axis)
    return np.nansum(values, axis=axis) / np.where(counts, counts, np.nan)
