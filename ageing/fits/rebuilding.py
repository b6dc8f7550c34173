"""What the inspector draws: a stretch of a signature beside the same stretch rebuilt from its strokes."""

from dataclasses import dataclass

import numpy as np

from ageing.methods import model
from ageing.methods.cleaning import low_pass, resample
from sigstudy.pen.signature import Floats, Signature


@dataclass(frozen=True)
class Rebuilt:
    """In `path` and `speed`, a row of NaN stands between pen strokes."""

    path: Floats  # (n, 5): time, recorded x and y, rebuilt x and y
    speed: Floats  # (m, 3): time, recorded, rebuilt
    numbers: list[int]  # of the strokes that peak in the stretch, from 1
    strokes: Floats  # (N, 6)
    arcs: Floats  # (N, points, 2): the action plan, placed on the ink


def rebuild(signature: Signature, strokes: Floats, cutoff_hz: float, start: float, stop: float) -> Rebuilt:
    """From `start` to `stop` seconds. Movement in the air is not modelled, so each pen stroke is placed anew."""
    t, ink = signature.t[signature.pen_down], np.column_stack([signature.x, signature.y])[signature.pen_down]
    (signal,) = low_pass(resample(signature), cutoff_hz)
    owner = np.cumsum(np.diff(signature.pen_down, prepend=False) & signature.pen_down)[signature.pen_down] - 1
    drawn = model.position(strokes, t)
    offsets = (
        np.column_stack([np.bincount(owner, gap) for gap in (ink - drawn).T]) / np.bincount(owner)[:, None]
    )
    speeds = np.abs(signal.velocity), np.hypot(*model.velocity(strokes, signal.time).T)

    peaks = model.peak_times(strokes)
    within_ink = np.clip(peaks, t[0], t[-1])
    shown = np.flatnonzero((within_ink >= start) & (within_ink < stop))
    return Rebuilt(
        path=_stretch(np.column_stack([t, ink, drawn + offsets[owner]]), owner, start, stop),
        speed=_stretch(
            np.column_stack([signal.time, *speeds]), signal.pen_stroke_at(signal.time), start, stop
        ),
        numbers=(shown + 1).tolist(),
        strokes=strokes[shown],
        arcs=(model.action_plan(strokes) + offsets[signal.pen_stroke_at(peaks), None])[shown],
    )


def _stretch(rows: Floats, pen_stroke: np.ndarray, start: float, stop: float) -> Floats:
    inside = (rows[:, 0] >= start) & (rows[:, 0] < stop)
    return np.insert(rows[inside], np.flatnonzero(np.diff(pen_stroke[inside])) + 1, np.nan, axis=0)
