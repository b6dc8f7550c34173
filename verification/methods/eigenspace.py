"""Tanaka and Bargiela's eigenspaces of global and local features. Equation numbers are the paper's."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dsyevr

from sigstudy.pen.signature import Floats
from verification.methods.alignment import Path, align
from verification.methods.along_path import warp
from verification.methods.global_features import comparable_features
from verification.methods.protocols import Design
from verification.methods.workspace import Workspace

# The order of magnitude of a genuine signature's error2, which stands in where references are few.
_TYPICAL = {"global": 0.01, "coordinates": 0.001, "pressure": 0.01, "angle": 0.001, "direction": 0.003}
# Angle and direction describe one thing, how the pen is held, so they share a vote.
_VOTES = {"global": 1.0, "coordinates": 1.0, "pressure": 1.0, "angle": 0.5, "direction": 0.5}
# error1 rests on two variances from a handful of references, so it counts for little.
_ERROR1_WEIGHT = 0.05
_LOCAL_COLUMNS = {"coordinates": [0, 1], "pressure": [2], "angle": [3], "direction": [4]}


def errors(references: Floats, vectors: Floats, dimensions: int = Design.dimensions) -> Floats:
    """error1 (11, 14) and error2 (12, 15) of `vectors` (..., q, d) against `references` (..., m, d).

    The result is (..., q, 2). m references span at most m − 1 directions, so one reference has no error1.
    """
    mean = references.mean(axis=-2, keepdims=True)
    scatter, axes = _principal_axes(references - mean, dimensions)
    centred = vectors - mean
    squares = (centred @ axes) ** 2 / scatter
    error1 = (squares / scatter).sum(axis=-1) * (references.shape[-2] - 1)
    error2 = (centred**2).sum(axis=-1) - squares.sum(axis=-1)
    return np.stack([error1, np.maximum(error2, 0)], axis=-1)


def eigenvalues(references: Floats) -> Floats:
    """The variances of `references` (m, d) along all the axes that they span, the largest first."""
    scatter = _principal_axes(references - references.mean(axis=0), len(references))[0][0, ::-1]
    return scatter[np.isfinite(scatter)] / max(len(references) - 1, 1)


def _principal_axes(centred: Floats, dimensions: int) -> tuple[Floats, Floats]:
    """Sums of squares (..., 1, L) along the leading axes (..., d, L), which have their roots as lengths.

    The sum is infinite for an axis that the rows do not span, so that it counts for nothing. Only the wanted
    eigenvectors of the rows' inner products are found, in a fraction of the time of a whole decomposition.
    """
    columns = centred.swapaxes(-1, -2)
    products, m = centred @ columns, centred.shape[-2]
    count = min(dimensions, m)
    scatter, weights = np.empty((*products.shape[:-2], 1, count)), np.empty((*products.shape[:-1], count))
    for place in np.ndindex(products.shape[:-2]):
        values, weights[place], *_ = dsyevr(products[place], range="I", il=m - count + 1, iu=m)
        scatter[place] = values[:count]
    rounding = 1e-18 + 1e-12 * scatter[..., -1:]
    return np.where(scatter > rounding, scatter, np.inf), columns @ weights


def left_out_errors(references: Floats, dimensions: int = Design.dimensions) -> Floats:
    """The errors of each of m ≥ 2 references against the others, since its own model would flatter it.

    The result is (m, 2), but of a large template only eight references, evenly spread, take their turn.
    """
    m = len(references)
    turns = np.linspace(0, m - 1, min(m, 8)).round().astype(int)
    # The same points in at most m dimensions.
    spanned = np.transpose(np.linalg.qr((references - references[0]).T, "r"))
    others = np.arange(m - 1) + (np.arange(m - 1) >= turns[:, None])
    return errors(spanned[others], spanned[turns, None], dimensions)[:, 0]


def model_signature(workspace: Workspace, references: Sequence[int]) -> int:
    """The reference that the others are matched to: the one of median length."""
    return sorted(references, key=lambda id: len(workspace[id].time))[len(references) // 2]


def _shape_path(workspace: Workspace, a: int, b: int) -> Path:
    """DP matching on the normalised coordinates (section 4.2). Kept as a length and two bits a step."""
    key = ("shape", min(a, b), max(a, b))
    if key not in workspace.pairs:
        path = align(*(workspace[id].local_features[:, :2] for id in key[1:])).path
        moved = np.zeros(path.shape, bool)
        moved[1:] = path[1:] > path[:-1]
        workspace.pairs[key] = len(path).to_bytes(2) + np.packbits(moved).tobytes()
    kept = workspace.pairs[key]
    steps = np.unpackbits(np.frombuffer(kept[2:], np.uint8), count=2 * int.from_bytes(kept[:2]))
    return steps.reshape(-1, 2)[:, :: 1 if a < b else -1].cumsum(axis=0, dtype=np.int64)


def local_features(workspace: Workspace, model: int, ids: Sequence[int]) -> Floats:
    """(signatures, n, 5) x, y, pressure, angle and direction at the model's n points; NaN where absent."""
    own = workspace[model].local_features
    matched = np.array(
        [
            own if id == model else warp(workspace[id].local_features, _shape_path(workspace, model, id))
            for id in ids
        ]
    )
    turns = np.round((matched[..., 4] - own[:, 4]).mean(axis=1, keepdims=True) / (2 * np.pi))
    matched[..., 4] -= 2 * np.pi * turns
    return matched


def feature_vectors(
    workspace: Workspace,
    references: Sequence[int],
    questioned: Sequence[int],
    with_global: bool = True,
    with_local: bool = True,
) -> dict[str, Floats]:
    """For each space that all references have, one row a signature, references first.

    Rows are divided by √d, so that error2 is a mean square and does not grow with the signature's length.
    """
    ids, m = [*references, *questioned], len(references)
    spaces = {"global": comparable_features(workspace, references, questioned)} if with_global else {}
    if with_local:
        local = local_features(workspace, model_signature(workspace, references), ids)
        spaces |= {
            space: local[..., columns].reshape(len(ids), -1) for space, columns in _LOCAL_COLUMNS.items()
        }
    return {
        space: rows / np.sqrt(rows.shape[1]) for space, rows in spaces.items() if np.isfinite(rows[:m]).all()
    }


def eigenspace(
    workspace: Workspace, references: Sequence[int], questioned: Sequence[int], **kinds: bool
) -> dict[str, Floats]:
    """Each space's part of the score: minus the log of the distance over the expected distance.

    `kinds` are `with_global` and `with_local`.
    """
    # A recording enrolled twice would look like a writer who never varies.
    references = list({workspace[id].global_features.tobytes(): id for id in references}.values())
    m = len(references)
    excess = {}
    for space, rows in feature_vectors(workspace, references, questioned, **kinds).items():
        floor = _TYPICAL[space] / 100
        spread = (
            left_out_errors(rows[:m], workspace.dimensions)[:, 1].mean() + floor if m > 1 else _TYPICAL[space]
        )
        error1, error2 = errors(rows[:m], rows[m:], workspace.dimensions).T
        distance = error2 + _ERROR1_WEIGHT * error1 * spread + floor
        excess[space] = np.log(distance / np.sqrt(spread * _TYPICAL[space]))
    votes = sum(_VOTES[space] * np.isfinite(values) for space, values in excess.items())
    return {space: -_VOTES[space] * values / votes for space, values in excess.items()}
