"""Tanaka and Bargiela's eigenspaces of global and local features. Equation numbers are the paper's."""

from collections.abc import Sequence

import numpy as np

from sigstudy.pen.signature import Floats
from verification.methods.alignment import Path, align
from verification.methods.along_path import warp
from verification.methods.global_features import comparable_features
from verification.methods.workspace import Workspace

DIMENSIONS = 2  # the paper's L

# The order of magnitude of a genuine signature's error2, which stands in where references are few.
_TYPICAL = {"global": 0.01, "coordinates": 0.001, "pressure": 0.01, "angle": 0.001, "direction": 0.003}
# Angle and direction describe one thing, how the pen is held, so they share a vote.
_VOTES = {"global": 1.0, "coordinates": 1.0, "pressure": 1.0, "angle": 0.5, "direction": 0.5}
# error1 rests on two variances from a handful of references, so it counts for little.
_ERROR1_WEIGHT = 0.05
_MOVES = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
_LOCAL_COLUMNS = {"coordinates": [0, 1], "pressure": [2], "angle": [3], "direction": [4]}


def errors(references: Floats, vectors: Floats) -> Floats:
    """error1 (11, 14) and error2 (12, 15) of `vectors` (..., q, d) against `references` (..., m, d).

    The result is (..., q, 2). m references span at most m − 1 directions, so one reference has no error1.
    """
    mean = references.mean(axis=-2, keepdims=True)
    _, singular, directions = np.linalg.svd(references - mean, full_matrices=False)
    singular, directions = singular[..., None, :DIMENSIONS], directions[..., :DIMENSIONS, :]
    spanned = singular > 1e-9
    centred = vectors - mean
    squares = (centred @ directions.swapaxes(-1, -2)) ** 2 * spanned
    error1 = (squares / np.where(spanned, singular, 1) ** 2).sum(axis=-1) * (references.shape[-2] - 1)
    error2 = (centred**2).sum(axis=-1) - squares.sum(axis=-1)
    return np.stack([error1, np.maximum(error2, 0)], axis=-1)


def left_out_errors(references: Floats) -> Floats:
    """The errors of each of m ≥ 2 references against the others, since its own model would flatter it.

    The result is (m, 2), but of a large template only eight references, evenly spread, take their turn.
    """
    m = len(references)
    turns = np.linspace(0, m - 1, min(m, 8)).round().astype(int)
    spanned = np.linalg.qr((references - references[0]).T).R.T  # the same points in at most m dimensions
    others = np.array([np.delete(spanned, turn, axis=0) for turn in turns])
    return errors(others, spanned[turns, None])[:, 0]


def model_signature(workspace: Workspace, references: Sequence[int]) -> int:
    """The reference that the others are matched to: the one of median length."""
    return sorted(references, key=lambda id: len(workspace[id].time))[len(references) // 2]


def _shape_path(workspace: Workspace, a: int, b: int) -> Path:
    """DP matching on the normalised coordinates (section 4.2). It is kept as one byte a step."""
    key = ("shape", min(a, b), max(a, b))
    if key not in workspace.pairs:
        path = align(*(workspace[id].local_features[:, :2] for id in key[1:])).path
        travelled = path[:, 0] + 2 * path[:, 1]
        workspace.pairs[key] = b"\0" + (travelled[1:] - travelled[:-1]).astype(np.uint8).tobytes()
    moves = _MOVES if a < b else _MOVES[:, ::-1]
    return moves.take(np.frombuffer(workspace.pairs[key], np.uint8), axis=0).cumsum(axis=0)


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
    workspace: Workspace, references: Sequence[int], questioned: Sequence[int]
) -> dict[str, Floats]:
    """For each space that all references have, one row a signature, references first.

    Rows are divided by √d, so that error2 is a mean square and does not grow with the signature's length.
    """
    ids, m = [*references, *questioned], len(references)
    local = local_features(workspace, model_signature(workspace, references), ids)
    spaces = {"global": comparable_features(workspace, references, questioned)}
    spaces |= {space: local[..., columns].reshape(len(ids), -1) for space, columns in _LOCAL_COLUMNS.items()}
    return {
        space: rows / np.sqrt(rows.shape[1]) for space, rows in spaces.items() if np.isfinite(rows[:m]).all()
    }


def eigenspace(
    workspace: Workspace, references: Sequence[int], questioned: Sequence[int]
) -> dict[str, Floats]:
    """Each space's part of the score: minus the log of the distance over the expected distance."""
    # A recording enrolled twice would look like a writer who never varies.
    references = list({workspace[id].global_features.tobytes(): id for id in references}.values())
    m = len(references)
    excess = {}
    for space, rows in feature_vectors(workspace, references, questioned).items():
        floor = _TYPICAL[space] / 100
        spread = left_out_errors(rows[:m])[:, 1].mean() + floor if m > 1 else _TYPICAL[space]
        error1, error2 = errors(rows[:m], rows[m:]).T
        distance = error2 + _ERROR1_WEIGHT * error1 * spread + floor
        excess[space] = np.log(distance / np.sqrt(spread * _TYPICAL[space]))
    votes = sum(_VOTES[space] * np.isfinite(values) for space, values in excess.items())
    return {space: -_VOTES[space] * values / votes for space, values in excess.items()}
