"""Recordings that can't be fitted, and those that are not writing at all."""

import math

import numpy as np

from ageing.methods.cleaning import Indices, Signal
from ageing.methods.kernels import kernel
from ageing.methods.settings import FitError, NotWritingError
from sigstudy.pen.limits import PEN_STROKES_PER_FILE
from sigstudy.pen.signature import Floats, Signature

FEWEST_POINTS = 16
_OVERLAP_S = 0.25  # strokes closer than about this interact
_MOST_CROWDING = 500_000  # takes about as long to fit as the longest ordinary file
# By sampling rate, in standard errors. Quick writing turns so far between slow samples that it shows less.
_PERSISTENCE_NEEDED = {20.0: 0.5, 55.0: 4.0}
_FEWEST_TURNS = 8
_SMOOTHED_HZ = 50.0  # a device that smooths or interpolates makes even noise persist over shorter steps


def screen(signature: Signature, raw: Signal) -> None:
    """Raises `FitError` with the cause."""
    _check_lifts(raw)
    down = signature.pen_down
    if (points := np.count_nonzero(down)) < FEWEST_POINTS:
        raise NotWritingError(f"It has {points} points of ink, and at least {FEWEST_POINTS} are needed.")
    if not 0 < np.abs(raw.velocity).max() < math.inf:
        raise FitError("The pen does not move while it is down, so there is nothing to fit.")
    x, y = (axis[down].astype(float) for axis in (signature.x, signature.y))
    rate_hz = points / len(raw.time) * raw.rate_hz
    needed = np.interp(rate_hz, list(_PERSISTENCE_NEEDED), list(_PERSISTENCE_NEEDED.values()))
    stride = min(int(rate_hz / _SMOOTHED_HZ + 0.05), points // (4 * _FEWEST_TURNS)) or 1
    tests = {stride: min(_PERSISTENCE_NEEDED.values()), 1: needed}
    # Pen strokes of a point or two hold no turn, so there the steps between them count too.
    pen_stroke = np.cumsum(~down)[down] * (points > 2 * (len(raw.bounds) - 1))
    if not all(_persists(x, y, pen_stroke, *test) for test in tests.items()):
        raise NotWritingError(
            "The pen keeps no direction from one point to the next. It was held still, or this is noise or "
            "was sampled too slowly; check which columns are x and y."
        )


def _check_lifts(signal: Signal) -> None:
    """Each pen stroke gets a stroke, which costs the solver the square of the number that it overlaps."""
    landings = signal.time[signal.bounds[:-1]]
    if len(landings) > PEN_STROKES_PER_FILE:
        raise FitError(f"There are {len(landings):,} pen strokes; the limit is {PEN_STROKES_PER_FILE:,}.")
    together = np.searchsorted(landings, landings + _OVERLAP_S) - np.arange(len(landings))
    if together @ together > _MOST_CROWDING:
        raise FitError(
            f"The pen lands up to {together.max():,} times in {_OVERLAP_S} s, which no hand does; "
            "check the file's pen state and clock."
        )


@kernel
def _persists(x: Floats, y: Floats, pen_stroke: Indices, stride: int, standard_errors: float) -> bool:
    """Whether successive steps point the same way, which in noise they do not.

    A slow pen shows its direction only in longer steps, so these double until one length is convincing.
    """
    while stride * _FEWEST_TURNS < len(x):
        cosines, turns = 0.0, 0
        for i in range(stride, len(x) - stride, stride):
            before, after = i - stride, i + stride
            ax, ay, bx, by = x[i] - x[before], y[i] - y[before], x[after] - x[i], y[after] - y[i]
            lengths = math.sqrt((ax * ax + ay * ay) * (bx * bx + by * by))
            if lengths > 0 and pen_stroke[before] == pen_stroke[after]:
                cosines, turns = cosines + (ax * bx + ay * by) / lengths, turns + 1
        if turns >= _FEWEST_TURNS and cosines > standard_errors * math.sqrt(turns / 2):
            return True
        stride *= 2
    return False
