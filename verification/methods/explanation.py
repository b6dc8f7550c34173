"""Why a questioned signature got its score."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.signature import Floats, Signature
from verification.methods.alignment import Path
from verification.methods.along_path import warp
from verification.methods.catalogue import DEFAULT_MATCHER
from verification.methods.differences import align_movements, differences
from verification.methods.matchers import get_matcher, total
from verification.methods.measures import RELATIVE_SPEED, Pen
from verification.methods.movement import COLUMNS, Movement
from verification.methods.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Trace:
    """A signature's ink, centred and divided by its size, so that two can be overlaid."""

    time: Floats  # seconds
    x: Floats
    y: Floats
    pen_stroke: NDArray[np.int64]  # join neighbouring points only within a pen stroke


@dataclass(frozen=True, eq=False)
class Explanation:
    """Deviations and profiles have one value for each point of `questioned`. All but the speed profile are in
    standard deviations of the signature's own shape, speed or pressure. "pressure" is missing unless both
    signatures have it."""

    score: float
    components: dict[str, float]  # these sum to the score; a negative one speaks against the signature
    nearest: int  # the place, among the references, of the one shown
    reference: Trace
    questioned: Trace
    path: Path  # (k, 2) indices into `reference` and `questioned`
    deviations: dict[str, Floats]  # "shape", "speed", "pressure": the distance from the matched points
    profiles: dict[
        str, tuple[Floats, Floats]
    ]  # "speed", "pressure": the aligned reference's, the questioned's
    speed_unit: str  # of its profile: standardised, a slow forgery would look like a match

    @property
    def shares(self) -> dict[str, float]:
        """Each component's size as a fraction of all their sizes."""
        whole = sum(map(abs, self.components.values())) or 1.0
        return {name: abs(part) / whole for name, part in self.components.items()}


def explain(
    references: Sequence[Signature], questioned: Signature, matcher: str = DEFAULT_MATCHER, **options: bool
) -> Explanation:
    """The options are `xy_only` and `fixed_frame`, as in `Design`."""
    workspace, m = Workspace.holding(references, questioned, **options), len(references)
    components = get_matcher(matcher)(workspace, range(m), [m])
    nearest = int(differences(workspace, product(range(m), [m]))["alignment"].argmin())
    path = align_movements(workspace[nearest], workspace[m]).path
    onto_questioned = path[:, ::-1].copy()
    own, theirs = workspace[m].functions, warp(workspace[nearest].functions, onto_questioned)
    gaps = {name: abs(own - theirs)[:, COLUMNS[name]].mean(axis=1) for name in ("shape", "speed", "pressure")}
    deviations = {name: gap for name, gap in gaps.items() if np.isfinite(gap).all()}
    in_mm = references[nearest].recording.unit == questioned.recording.unit == "mm"
    their_speed = warp(_speed(references[nearest], workspace[nearest], in_mm).reshape(-1, 1), onto_questioned)
    profiles = {"speed": (their_speed[:, 0], _speed(questioned, workspace[m], in_mm))}
    if "pressure" in deviations:
        column = COLUMNS["pressure"].start
        profiles["pressure"] = theirs[:, column], own[:, column]
    return Explanation(
        score=float(total(components)[0]),
        components={name: float(part[0]) for name, part in components.items() if np.isfinite(part[0])},
        nearest=nearest,
        reference=_trace(workspace[nearest]),
        questioned=_trace(workspace[m]),
        path=path,
        deviations=deviations,
        profiles=profiles,
        speed_unit="mm/s" if in_mm else RELATIVE_SPEED,
    )


def _speed(signature: Signature, movement: Movement, in_mm: bool) -> Floats:
    pen = Pen(signature)
    return np.interp(movement.time, pen.time, pen.speed if in_mm else pen.relative_speed)


def _trace(movement: Movement) -> Trace:
    size = np.sqrt(movement.position.var(axis=0).sum()) or 1
    x, y = ((movement.position - movement.position.mean(axis=0)) / size).T
    return Trace(movement.time, x, y, movement.pen_stroke)
