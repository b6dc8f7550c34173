"""The public recordings that the benchmarks share, and changes that can be planted in any recording."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import make_interp_spline

from sigstudy.pen import Signature
from sigstudy.pen.collection import read_collection
from sigstudy.pen.layouts.uci_spirals import TASKS

WRITERS = range(1, 41)
_STEP_MM = 0.01  # a tablet's resolution


def svc2004(path: str) -> dict[tuple[int, int], Signature]:
    """Task 2, by writer and the number in the file's name."""
    signatures = {}
    for entry in read_collection(path):
        writer, number = entry.name.upper().rpartition("U")[2].removesuffix(".TXT").split("S")
        signatures[int(writer), int(number)] = entry.signature
    return signatures


def uci_spirals(path: str) -> dict[tuple[str, int], Signature]:
    """By subject (a control's starts with C) and task: 0 static spiral, 1 dynamic spiral, 2 circles."""
    return {
        (entry.identity.subject, TASKS.index(entry.identity.task)): entry.signature
        for entry in read_collection(path)
        if entry.signature
    }


def slowed(signature: Signature, factor: float, rate_hz: float = 100.0) -> Signature:
    """Written `factor` times as slowly, and recorded anew.

    Each pen stroke keeps its landing and its lift, so its rate is the nearest to `rate_hz` that allows that.
    """
    channels = [signature.x, signature.y, signature.t if signature.pressure is None else signature.pressure]
    rows = []
    for piece in signature.pen_strokes:
        t, values = signature.t[piece] * factor, np.column_stack(channels)[piece]
        at = np.linspace(t[0], t[-1], max(round((t[-1] - t[0]) * rate_hz), len(t) > 1) + 1)
        values = make_interp_spline(t, values, min(len(t) - 1, 3))(at) if len(t) > 1 else values
        rows += [np.column_stack([at, values, np.ones(len(at))]), [[at[-1] + 1e-4, *values[-1, :2], 0, 0]]]
    t, x, y, pressure, down = np.concatenate(rows)[:-1].T.copy()
    return Signature(
        t,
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
