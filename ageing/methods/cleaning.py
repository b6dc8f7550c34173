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

    def pen_stroke_at(self, moments: Floats) -> Indices:
        """The pen stroke under way at each moment, or in a gap the nearer one."""
        lifts = self.bounds[1:-1]
        return np.searchsorted((self.time[lifts - 1] + self.time[lifts]) / 2, moments)


def resample(signature: Signature) -> Signal:
    """The velocity of each pen stroke alone, so that nothing bridges a lift. A dot is one still sample."""
    t = signature.t[signature.pen_down]
    ink = (signature.x + 1j * signature.y)[signature.pen_down]
    points = np.array([piece.stop - piece.start for piece in signature.pen_strokes], dtype=np.int64)
    last = np.cumsum(points) - 1
    first = last - points + 1
    spans = t[last] - t[first]
    if spans.sum() > MAX_PEN_DOWN_S:
        raise FitError(f"The pen is down for {spans.sum():,.0f} s; the limit is {MAX_PEN_DOWN_S:,.0f} s.")

    counts = (spans * RATE_HZ + 1e-3).astype(np.int64) + 1
    bounds = np.concatenate([[0], np.cumsum(counts)])
    owner, place = _enumerate(counts)
    time = t[first][owner] + place / RATE_HZ

    # Displacement over each sample's own 5 ms, so that faster devices are averaged and not aliased.
    ends = np.clip(time + np.array([[-0.5], [0.5]]) / RATE_HZ, t[first][owner], t[last][owner])
    before, after = _interpolate(t, ink, first, last, ends)
    return Signal(time, (after - before) / np.maximum(ends[1] - ends[0], 1e-9), bounds)


def low_pass(signal: Signal, *cutoffs_hz: float) -> list[Signal]:
    """At each cut-off, a third-order Butterworth filter run forward and backward over each pen stroke.

    It is applied as its exact gain to the endlessly mirrored velocity, so it has no start-up transient
    and works on pen strokes of any length.
    """
    filtered = np.empty((len(cutoffs_hz), len(signal.time)), dtype=complex)
    corners = np.tan(np.pi * np.array(cutoffs_hz)[:, None] / RATE_HZ) ** -6
    for start, stop in pairwise(signal.bounds.tolist()):
        piece = signal.velocity[start:stop]
        mirrored = np.concatenate([piece, piece[-2:0:-1]])
        squared = np.tan(np.arange(len(mirrored)) * (np.pi / len(mirrored))) ** 2
        spectra = np.fft.fft(mirrored) / (1 + corners * (squared * squared * squared))
        filtered[:, start:stop] = np.fft.ifft(spectra)[:, : stop - start]
    return [signal._replace(velocity=velocity) for velocity in filtered]


def thin(signal: Signal, cutoff_hz: float) -> tuple[Floats, Floats, Floats]:
    """About five samples a cycle of the cut-off, which hold nearly all of a filtered signal.

    Returns their times, the roots of the seconds that each stands for, and x and y velocities interleaved.
    """
    spans = np.diff(signal.bounds) - 1
    steps = -(-spans // min(max(round(RATE_HZ / (5 * cutoff_hz)), 1), 4))
    owner, place = _enumerate(steps + 1)
    stride = (np.maximum(spans, 1) / np.maximum(steps, 1))[owner]
    # Both ends of a pen stroke are kept, or a stroke could run wild just outside the samples that are seen.
    covered = np.where((place == 0) | (place == steps[owner]), (stride + 1) / 2, stride)
    at = signal.bounds[owner] + (place * stride + 0.5).astype(np.int64)
    return signal.time[at], np.sqrt(covered / RATE_HZ), signal.velocity[at].view(float)


def _enumerate(counts: Indices) -> tuple[Indices, Indices]:
    """For groups of these sizes laid end to end, each member's group and its place in the group."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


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
