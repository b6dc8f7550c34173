"""What the inspector draws: a stretch of a signature beside the same stretch rebuilt from its strokes."""

from dataclasses import dataclass

import numpy as np

from ageing.methods import model
from ageing.methods.cleaning import Signal
from sigstudy.pen.signature import Floats, Signature

_TAIL_S = 15  # further than this from its peak, even the widest stroke is still


@dataclass(frozen=True)
class Rebuilt:
    """In `path` and `speed`, a row of NaN stands between pen strokes."""

    path: Floats  # (n, 5): time, recorded x and y, rebuilt x and y
    speed: Floats  # (m, 3): time, recorded, rebuilt
    numbers: list[int]  # of the strokes that peak in the stretch, from 1
    strokes: Floats  # (N, 6)
    arcs: Floats  # (N, points, 2): the action plan, placed on the ink


def snr_profile(signal: Signal, strokes: Floats, step_s: float) -> Floats:
    """(n, 2): the start of each `step_s` seconds in which the pen moves on the surface, and its own SNR."""
    misfit = signal.velocity - model.velocity(strokes, signal.time) @ [1, 1j]
    step = (signal.time // step_s).astype(int)
    power, error = (np.bincount(step, np.abs(velocity) ** 2) for velocity in (signal.velocity, misfit))
    moving = np.flatnonzero((power > 0) & (error > 0))
    return np.column_stack([moving * step_s, 10 * np.log10(power[moving] / error[moving])])


def rebuild(signature: Signature, signal: Signal, strokes: Floats, start: float, stop: float) -> Rebuilt:
    """From `start` to `stop` seconds, within which there must be ink. `signal` is the one that was fitted."""
    peaks = model.peak_times(strokes)
    near = (peaks > start - _TAIL_S) & (peaks < stop + _TAIL_S)
    numbers, strokes, peaks = np.flatnonzero(near) + 1, strokes[near], peaks[near]

    # Movement in the air is not modelled, so each pen stroke is placed anew.
    inked = signature.pen_down & (signature.t >= start) & (signature.t < stop)
    t, ink = signature.t[inked], np.column_stack([signature.x, signature.y])[inked]
    owner = np.cumsum(np.diff(inked, prepend=False) & inked)[inked] - 1
    drawn = model.position(strokes, t)
    sums = np.column_stack([np.bincount(owner, gap) for gap in (ink - drawn).T])
    offsets = (sums / np.bincount(owner)[:, None])[owner]

    inside = (signal.time >= start) & (signal.time < stop)
    time = signal.time[inside]
    speeds = np.abs(signal.velocity[inside]), np.hypot(*model.velocity(strokes, time).T)

    shown = (np.maximum(peaks, 0) >= start) & (np.minimum(peaks, signature.duration) < stop)
    nearest_ink = np.searchsorted((t[1:] + t[:-1]) / 2, peaks)
    return Rebuilt(
        path=_with_lifts(np.column_stack([t, ink, drawn + offsets]), owner),
        speed=_with_lifts(np.column_stack([time, *speeds]), signal.pen_stroke_at(time)),
        numbers=numbers[shown].tolist(),
        strokes=strokes[shown],
        arcs=(model.action_plan(strokes) + offsets[nearest_ink, None])[shown],
    )


def _with_lifts(rows: Floats, pen_stroke: np.ndarray) -> Floats:
    return np.insert(rows, np.flatnonzero(np.diff(pen_stroke)) + 1, np.nan, axis=0)
