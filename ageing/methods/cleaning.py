"""From pen samples to the signal that is measured: pen-down velocity at a steady rate, low-pass filtered."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ageing.methods.kernels import helper, kernel
from ageing.methods.settings import FitError
from sigstudy.pen.signature import Floats, Signature

Complexes = NDArray[np.complex128]
Indices = NDArray[np.int64]

RATE_HZ = 200.0
MAX_PEN_DOWN_S = 3600.0
_SETTLING = 3.0  # cycles of the cut-off, after which the filter has forgotten all but 1e-4 of its start


class Signal(NamedTuple):
    """Pen stroke k is the samples `bounds[k]:bounds[k + 1]`; the gaps between pen strokes have no samples."""

    time: Floats
    velocity: Complexes  # vx + i vy
    bounds: Indices
    rate_hz: float
    grain: float = 0.0  # the power, for each hertz, of the error that rounding leaves in the pen's position

    def pen_stroke_at(self, moments: Floats) -> Indices:
        """The pen stroke under way at each moment, or in a gap the nearer one."""
        lifts = self.bounds[1:-1]
        return np.searchsorted((self.time[lifts - 1] + self.time[lifts]) / 2, moments)

    def slowed(self, factor: float) -> "Signal":
        """The same samples on a clock that makes everything last `factor` times as long."""
        time, velocity, bounds, rate_hz, grain = self
        return Signal(time * factor, velocity / factor, bounds, rate_hz / factor, grain * factor)


def resample(signature: Signature, rate_hz: float = RATE_HZ) -> Signal:
    """The velocity of each pen stroke alone, so that nothing bridges a lift. A dot is one still sample."""
    t, x, y = (np.ascontiguousarray(values, float) for values in (signature.t, signature.x, signature.y))
    down = np.concatenate(([False], signature.pen_down, [False]))
    edges = (down[1:] != down[:-1]).nonzero()[0]
    first, last = edges[::2].copy(), edges[1::2] - 1
    spans = t[last] - t[first]
    if spans.sum() > MAX_PEN_DOWN_S:
        raise FitError(f"The pen is down for {spans.sum():,.0f} s; the limit is {MAX_PEN_DOWN_S:,.0f} s.")
    bounds = np.zeros(len(first) + 1, np.int64)
    np.cumsum((spans * rate_hz + 1e-3).astype(np.int64) + 1, out=bounds[1:])
    time, velocity = _velocities(t, x, y, first, last, bounds, 1 / rate_hz)
    return Signal(time, velocity, bounds, rate_hz, _grain(t, x, y, first, last))


@kernel
def _grain(t: Floats, x: Floats, y: Floats, first: Indices, last: Indices) -> float:
    """The smallest step is taken for the device's resolution. Each axis errs by a twelfth of its square."""
    smallest, seconds, steps = 0.0, 0.0, 0
    for k in range(len(first)):
        seconds, steps = seconds + t[last[k]] - t[first[k]], steps + last[k] - first[k]
        for i in range(first[k], last[k]):
            for step in (abs(x[i + 1] - x[i]), abs(y[i + 1] - y[i])):
                if 0 < step < smallest or not smallest:
                    smallest = step
    return smallest * smallest / 3 * seconds / max(steps, 1)


@kernel
def _velocities(
    t: Floats, x: Floats, y: Floats, first: Indices, last: Indices, bounds: Indices, period: float
) -> tuple[Floats, Complexes]:
    """Displacement over each sample's own period, so that faster devices are averaged and not aliased."""
    time, velocity = np.empty(bounds[-1]), np.empty(bounds[-1], np.complex128)
    for k in range(len(first)):
        left, begun, before = first[k], t[first[k]], complex(x[first[k]], y[first[k]])
        for i in range(bounds[k], bounds[k + 1]):
            time[i] = t[first[k]] + (i - bounds[k]) * period
            ended = min(time[i] + period / 2, t[last[k]])
            while left + 1 < last[k] and t[left + 1] <= ended:
                left += 1
            near = max(left - 1, first[k]), left, min(left + 1, last[k]), min(left + 2, last[k])
            after = complex(_cubic(t, x, near, ended), _cubic(t, y, near, ended))
            velocity[i] = (after - before) * (1 / max(ended - begun, 1e-9))
            begun, before = ended, after
    return time, velocity


@helper
def _cubic(t: Floats, values: Floats, near: tuple[int, int, int, int], at: float) -> float:
    """Catmull-Rom, through the middle two of four points. Unlike a spline, it is tame at a burst or pause."""
    a, b, c, d = near
    step, rise = t[c] - t[b], values[c] - values[b]
    u = (at - t[b]) / max(step, 1e-9)
    leaving = (values[c] - values[a]) * (step / max(t[c] - t[a], 1e-9))
    arriving = (values[d] - values[b]) * (step / max(t[d] - t[b], 1e-9))
    return values[b] + u * (rise + (1 - u) * ((1 - u) * (leaving - rise) - u * (arriving - rise)))


def low_pass(signal: Signal, cutoff_hz: float) -> Signal:
    """A third-order Butterworth filter, run forward and backward over each pen stroke.

    It runs in over the endlessly mirrored velocity, so it has no start-up transient and works on pen strokes
    of any length.
    """
    return signal._replace(velocity=_filtered(signal.velocity, signal.bounds, cutoff_hz / signal.rate_hz))


@kernel
def _filtered(velocity: Complexes, bounds: Indices, cycles_per_sample: float) -> Complexes:
    run_in = int(_SETTLING / cycles_per_sample)
    filtered, work = (
        np.empty(len(velocity), np.complex128),
        np.empty(len(velocity) + 2 * run_in, np.complex128),
    )
    for k in range(len(bounds) - 1):
        start, count = bounds[k], bounds[k + 1] - bounds[k]
        for i in range(count):
            work[run_in + i] = velocity[start + i]
        for i in range(1, run_in + 1):  # a mirror image, which then repeats
            back = 2 * i if i < count else max(2 * count - 2, 1)
            work[run_in - i] = work[run_in - i + back]
            work[run_in + count - 1 + i] = work[run_in + count - 1 + i - back]
        size = count + 2 * run_in
        _butterworth(work, 0, size, 1, cycles_per_sample)
        _butterworth(work, size - 1, run_in - 1, -1, cycles_per_sample)
        for i in range(count):
            filtered[start + i] = work[run_in + i]
    return filtered


@helper
def _butterworth(values: Complexes, start: int, stop: int, direction: int, cycles_per_sample: float) -> None:
    """In place, from rest at the first value: a first-order section, then a second-order one."""
    k = math.tan(math.pi * cycles_per_sample)
    b, a = k / (1 + k), (k - 1) / (1 + k)
    norm = 1 / (1 + k + k * k)
    b0, a1, a2 = k * k * norm, 2 * (k * k - 1) * norm, (1 - k + k * k) * norm
    x1 = u1 = u2 = y1 = y2 = values[start]
    for i in range(start, stop, direction):
        x = values[i]
        u = _times(b, x + x1) - _times(a, u1)
        values[i] = y = _times(b0, u + u1 + u1 + u2) - _times(a2, y2) - _times(a1, y1)
        x1, u1, u2, y1, y2 = x, u, u1, y, y1


@helper
def _times(factor: float, value: complex) -> complex:
    """numba would make `factor` complex first, which doubles the work."""
    return complex(factor * value.real, factor * value.imag)


def thin(signal: Signal, cutoff_hz: float) -> tuple[Floats, Floats, Floats]:
    """About five samples a cycle of the cut-off, which hold nearly all of a filtered signal.

    Returns their times, the roots of the seconds that each stands for, and x and y velocities interleaved.
    """
    longest_stride = min(max(round(signal.rate_hz / (5 * cutoff_hz)), 1), 4)
    at, covered = _every_few(signal.bounds, longest_stride)
    return signal.time[at], np.sqrt(covered / signal.rate_hz), signal.velocity[at].view(float)


@kernel
def _every_few(bounds: Indices, longest_stride: int) -> tuple[Indices, Floats]:
    """The samples kept, and how many each stands for.

    Both ends of a pen stroke are kept, or a stroke could run wild just outside the samples that are seen.
    """
    at, covered, count = np.empty(bounds[-1], np.int64), np.empty(bounds[-1]), 0
    for k in range(len(bounds) - 1):
        span = bounds[k + 1] - bounds[k] - 1
        steps = -(-span // longest_stride)
        stride = max(span, 1) / max(steps, 1)
        for place in range(steps + 1):
            at[count] = bounds[k] + int(place * stride + 0.5)
            covered[count] = stride if 0 < place < steps else (stride + 1) / 2
            count += 1
    return at[:count], covered[:count]
