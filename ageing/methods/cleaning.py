"""From pen samples to the signal that is fitted: pen-down velocity at 200 Hz, low-pass filtered."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ageing.methods.settings import FitError
from sigstudy.pen.signature import Floats, Signature

Complexes = NDArray[np.complex128]
Indices = NDArray[np.int64]

RATE_HZ = 200.0
MAX_PEN_DOWN_S = 3600.0


class Signal(NamedTuple):
    """Pen stroke k is the samples `bounds[k]:bounds[k + 1]`; the gaps between pen strokes have no samples."""

    time: Floats
    velocity: Complexes  # vx + i vy
    bounds: Indices


def clean(signature: Signature, cutoff_hz: float) -> Signal:
    """Resample and filter each pen stroke alone, so that nothing bridges a lift. A dot is one still sample."""
    t = signature.t[signature.pen_down]
    ink = (signature.x + 1j * signature.y)[signature.pen_down]
    points = np.array([piece.stop - piece.start for piece in signature.pen_strokes], dtype=np.int64)
    last = np.cumsum(points) - 1
    first = last - points + 1
    spans = t[last] - t[first]
    if spans.sum() > MAX_PEN_DOWN_S:
        raise FitError(f"The pen is down for {spans.sum():,.0f} s; the limit is {MAX_PEN_DOWN_S:,.0f} s.")

    counts = (spans * RATE_HZ + 1e-6).astype(np.int64) + 1
    bounds = np.concatenate([[0], np.cumsum(counts)])
    owner = np.repeat(np.arange(len(counts)), counts)
    time = t[first][owner] + (np.arange(bounds[-1]) - bounds[owner]) / RATE_HZ

    # Displacement over each sample's own 5 ms, so that faster devices are averaged and not aliased.
    ends = np.clip(time + np.array([[-0.5], [0.5]]) / RATE_HZ, t[first][owner], t[last][owner])
    before, after = _interpolate(t, ink, first, last, ends)
    raw = (after - before) / np.maximum(ends[1] - ends[0], 1e-9)
    velocity = np.concatenate([_low_pass(raw[a:b], cutoff_hz) for a, b in pairwise(bounds.tolist())])
    return Signal(time, velocity, bounds)


def _interpolate(t: Floats, ink: Complexes, first: Indices, last: Indices, at: Floats) -> Complexes:
    """Catmull-Rom cubics. Unlike a spline's, their slopes stay tame at a browser's bursts and pauses."""
    previous, following = np.arange(-1, len(t) - 1), np.arange(1, len(t) + 1)
    previous[first], following[last] = first, last
    slope = (ink[following] - ink[previous]) / np.maximum(t[following] - t[previous], 1e-9)
    left = np.searchsorted(t, at, side="right") - 1
    right = following[left]
    step, rise = t[right] - t[left], ink[right] - ink[left]
    u = (at - t[left]) / np.maximum(step, 1e-9)
    bend = (1 - u) * (step * slope[left] - rise) - u * (step * slope[right] - rise)
    return ink[left] + u * (rise + (1 - u) * bend)


def _low_pass(velocity: Complexes, cutoff_hz: float) -> Complexes:
    """A third-order Butterworth filter run forward and backward over the endlessly mirrored signal.

    Applied as its exact gain, it has no start-up transient and works on pen strokes of any length.
    """
    mirrored = np.concatenate([velocity, velocity[-2:0:-1]])
    warped = np.tan(np.arange(len(mirrored)) * (np.pi / len(mirrored))) / np.tan(np.pi * cutoff_hz / RATE_HZ)
    squared = warped * warped
    return np.fft.ifft(np.fft.fft(mirrored) / (1 + squared * squared * squared))[: len(velocity)]
