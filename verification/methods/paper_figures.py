"""The data behind Tanaka and Bargiela's four figures. The options are those of `Design.options`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.signature import Floats, Signature
from verification.methods.eigenspace import errors, feature_vectors, local_features, model_signature
from verification.methods.workspace import Workspace


@dataclass(frozen=True, eq=False)
class AverageSignature:
    """Equation 13, in the model signature's rectangle and units. Pressure may be absent."""

    x: Floats
    y: Floats
    pen_stroke: NDArray[np.int64]  # join neighbouring points only within a pen stroke
    pressure: Floats | None  # as a fraction of each signature's peak
    level: NDArray[np.int64] | None  # 0 weak, 1 medium, 2 strong: thirds of the pressure's range


def error_planes(
    references: Sequence[Signature], questioned: Sequence[Signature], **options: Any
) -> dict[str, Floats]:
    """Figures 1 and 4: for each space that the references have, (questioned, 2) of error1 and error2."""
    workspace, m = Workspace.holding(references, *questioned, **options), len(references)
    return planes_of(workspace, range(m), range(m, m + len(questioned)))


def average_signature(references: Sequence[Signature], **options: Any) -> AverageSignature:
    """Figures 2 and 3."""
    return average_of(Workspace.holding(references, **options), range(len(references)))


def planes_of(
    workspace: Workspace, references: Sequence[int], questioned: Sequence[int]
) -> dict[str, Floats]:
    """`error_planes` by id, which uses the workspace's stored pairs."""
    m, spaces = len(references), feature_vectors(workspace, references, questioned)
    return {space: errors(rows[:m], rows[m:], workspace.dimensions) for space, rows in spaces.items()}


def average_of(workspace: Workspace, ids: Sequence[int]) -> AverageSignature:
    """`average_signature` by id, likewise."""
    model = model_signature(workspace, ids)
    mean = local_features(workspace, model, ids).mean(axis=0)
    x, y = (mean[:, :2] * np.ptp(workspace[model].position, axis=0)).T
    pressure = mean[:, 2]
    if np.isnan(pressure).any():
        return AverageSignature(x, y, workspace[model].pen_stroke, None, None)
    thirds = np.linspace(pressure.min(), pressure.max(), 4)[1:3]
    return AverageSignature(x, y, workspace[model].pen_stroke, pressure, np.digitize(pressure, thirds))
