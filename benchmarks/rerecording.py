"""Changes that can be planted in any recording."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import make_interp_spline

from sigstudy.pen import Signature

_STEP_MM = 0.01  # a tablet's resolution


def slowed(
    signature: Signature, factor: float, rate_hz: float = 100.0, clock: np.random.Generator | None = None
) -> Signature:
    """Written `factor` times as slowly, and recorded anew.

    With a `clock`, samples fall on one steady grid of random phase, as a tablet's do, so each pen stroke
    loses part of a sample at both ends. Without, each keeps its landing and lift, at nearly that rate.
    """
    channels = [signature.x, signature.y, signature.t if signature.pressure is None else signature.pressure]
    phase, rows = clock.random() if clock else 0.0, []
    for piece in signature.pen_strokes:
        t, values = signature.t[piece] * factor, np.column_stack(channels)[piece]
        first, last = t[[0, -1]] * rate_hz - phase
        at = (np.arange(np.ceil(first), last) + phase) / rate_hz if clock else np.empty(0)
        if not len(at):
            at = np.linspace(t[0], t[-1], max(round(last - first), len(t) > 1) + 1)
        values = make_interp_spline(t, values, min(len(t) - 1, 3))(at) if len(t) > 1 else values
        rows += [np.column_stack([at, values, np.ones(len(at))]), [[at[-1] + 1e-4, *values[-1, :2], 0, 0]]]
    t, x, y, pressure, down = np.concatenate(rows)[:-1].T.copy()
    return Signature(
        t - t[0],
        _rounded(x),
        _rounded(y),
        down > 0,
        None if signature.pressure is None else pressure.round().clip(0),
        recording=replace(signature.recording, rate_hz=rate_hz),
    )


def shrunk(signature: Signature, factor: float) -> Signature:
    return replace(signature, x=_rounded(signature.x * factor), y=_rounded(signature.y * factor))


def _rounded(mm: np.ndarray) -> np.ndarray:
    return np.round(mm / _STEP_MM) * _STEP_MM
