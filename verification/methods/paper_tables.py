"""Tanaka and Bargiela's features, planes and eigenvalues for one subject, as rows for the exported tables."""

from collections.abc import Sequence

import numpy as np

from verification.methods.catalogue import Kind
from verification.methods.eigenspace import eigenvalues, errors, feature_vectors
from verification.methods.protocols import Task
from verification.methods.scores import Notes
from verification.methods.workspace import Workspace

_ANGLES = slice(4, 8)


def table_1(workspace: Workspace, id: int) -> list[object]:
    """The values of FEATURES, with angles in degrees, and then the unit of length."""
    features = workspace[id].global_features.copy()
    features[_ANGLES] = np.degrees(features[_ANGLES])
    return [*(None if np.isnan(each) else each for each in features.tolist()), workspace[id].recording.unit]


def eigenvalue_rows(workspace: Workspace, references: Sequence[int]) -> list[list[object]]:
    """The space, the axis from 1, its variance, and its share of the references' variance."""
    spaces = {
        space: eigenvalues(rows).tolist()
        for space, rows in feature_vectors(workspace, references, []).items()
    }
    return [
        [space, axis, value, value / sum(values)]
        for space, values in spaces.items()
        for axis, value in enumerate(values, 1)
    ]


class PaperNotes:
    """Follows the scoring, so that no signature is prepared twice. The planes are the first trial's."""

    def __init__(self, task: Task, workspace: Workspace) -> None:
        self._workspace, first = workspace, task.trials[0]
        self._references, tested = first.template.references, task.tested(first)
        hardest = Kind.SKILLED if tested[Kind.SKILLED] else Kind.RANDOM
        self._plotted = {id: kind for kind in (Kind.GENUINE, hardest) for id in tested[kind]}
        self._own = task.own
        self._features: dict[int, list[object]] = {}
        self._planes: list[list[object]] = []
        self._eigenvalues = eigenvalue_rows(workspace, self._references)

    def note(self, references: tuple[int, ...], questioned: Sequence[int]) -> None:
        self._note_features([*references, *questioned])
        if references == self._references and (ids := [id for id in questioned if id in self._plotted]):
            m, dimensions = len(references), self._workspace.dimensions
            for space, rows in feature_vectors(self._workspace, references, ids).items():
                found = zip(ids, errors(rows[:m], rows[m:], dimensions).tolist(), strict=True)
                self._planes += [
                    [id, self._plotted[id].name.lower(), space, *each]
                    for id, each in found
                    if np.isfinite(each).all()
                ]

    def finish(self) -> Notes:
        self._note_features(list(self._own))
        features = [[id, kind.name.lower(), *self._features[id]] for id, kind in self._own.items()]
        return {"features": features, "planes": self._planes, "eigenvalues": self._eigenvalues}

    def _note_features(self, ids: list[int]) -> None:
        new = (id for id in ids if id in self._own and id not in self._features)
        self._features |= {id: table_1(self._workspace, id) for id in new}
