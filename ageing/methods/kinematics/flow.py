"""Speed and smoothness, on a clock that follows the writer's tempo.

The filter, the sampling and every threshold are set in cycles of the cut-off or as shares of the recording's
own speed. So the same writing, done more slowly or smaller, gives the same counts and the same jerk.
"""

import numpy as np

from ageing.methods.cleaning import Complexes, Indices, low_pass, resample
from ageing.methods.kernels import kernel
from sigstudy.pen.signature import Floats, Signature

SAMPLES_PER_CYCLE = 20
PAUSE_CYCLES = 2
# As shares of the usual speed:
PROMINENCE = 0.1  # by which a peak must stand above the dips on both sides
STILL = 0.1
MOVING = 0.3  # a pause ends only here, so that the flicker of a resting pen doesn't split it


class Flow:
    """The filtered movement within pen strokes that last `spans` seconds."""

    def __init__(self, signature: Signature, spans: Floats, cutoff_hz: float) -> None:
        self.signal = low_pass(resample(signature, SAMPLES_PER_CYCLE * cutoff_hz), cutoff_hz)
        self.spans, self.speed = spans, np.abs(self.signal.velocity)
        self.lengths, self.squared_jerks = _integrals(
            self.signal.velocity, self.speed, self.signal.bounds, spans, 1 / self.signal.rate_hz
        )
        self.length = float(self.lengths.sum())
        # The mean along the path. Unlike the mean over time, no pause lowers it.
        self.usual_speed = self.speed @ self.speed / self.speed.sum() if self.length else 0.0

    @property
    def mean_speed(self) -> float:
        return self.length / self.spans.sum()

    @property
    def peak_speed(self) -> float:
        return self.speed.max()

    @property
    def log_jerk(self) -> float:
        """ln √(½ ∫jerk² · duration⁵ / length²) of each pen stroke. Averaged by length, so no dot counts."""
        moved = self.lengths**2 > 0
        lengths = self.lengths[moved]
        squared = self.squared_jerks[moved] * self.spans[moved] ** 5 / (2 * lengths**2)
        # A tick at a steady speed has no jerk at all, and so no logarithm.
        return lengths @ np.log(np.maximum(squared, 1)) / (2 * self.length)

    @property
    def peaks_per_pen_stroke(self) -> float:
        """Dots, which have no peak, don't count as pen strokes."""
        peaks = _peaks(self.speed, self.signal.bounds, PROMINENCE * self.usual_speed)
        return peaks.sum() / np.count_nonzero(peaks)

    @property
    def pauses(self) -> int:
        still, moving = STILL * self.usual_speed, MOVING * self.usual_speed
        return _pauses(self.speed, self.signal.bounds, still, moving, PAUSE_CYCLES * SAMPLES_PER_CYCLE)


@kernel
def _integrals(
    velocity: Complexes, speed: Floats, bounds: Indices, spans: Floats, period: float
) -> tuple[Floats, Floats]:
    """Of speed and of squared jerk, over each pen stroke."""
    lengths, squared_jerks = np.zeros(len(spans)), np.zeros(len(spans))
    for k in range(len(spans)):
        first, last = bounds[k], bounds[k + 1] - 1
        for i in range(first, last + 1):
            # The last sample stands for all that is left until the lift.
            until = period * (i - first + 0.5) if i < last else spans[k]
            seconds = until - period * max(i - first - 0.5, 0.0)
            lengths[k] += speed[i] * seconds
            if first < last:  # mirrored at the ends, as in the filter
                before, after = i - 1 if i > first else i + 1, i + 1 if i < last else i - 1
                bend = velocity[before] + velocity[after] - velocity[i] - velocity[i]
                squared_jerks[k] += (bend.real**2 + bend.imag**2) * seconds / period**4
    return lengths, squared_jerks


@kernel
def _peaks(speed: Floats, bounds: Indices, prominence: float) -> Floats:
    """How many each pen stroke has, if the speed is 0 before and after it."""
    counts = np.zeros(len(bounds) - 1)
    for k in range(len(counts)):
        rising, extreme = False, 0.0
        for i in range(bounds[k], bounds[k + 1]):
            beyond = speed[i] - extreme if rising else extreme - speed[i]
            if beyond > 0:
                extreme = speed[i]
            elif beyond < -prominence:
                rising, extreme = not rising, speed[i]
                counts[k] += rising
    return counts


@kernel
def _pauses(speed: Floats, bounds: Indices, still: float, moving: float, shortest: int) -> int:
    count = 0
    for k in range(len(bounds) - 1):
        rested = 0
        for i in range(bounds[k], bounds[k + 1]):
            if speed[i] < still:
                rested += 1
                count += rested == shortest
            elif speed[i] > moving:
                rested = 0
    return count
