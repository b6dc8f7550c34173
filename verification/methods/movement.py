"""A signature as the matchers see it: its ink on one clock, whatever tablet recorded it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sigstudy.pen.signature import Floats, Recording, Signature
from verification.methods.along_path import lagged_residuals

STEP = 0.01  # seconds between points
MAX_POINTS = 2000  # longer writing gets a coarser clock, which bounds the cost of an alignment

# The columns of `Movement.functions`. The first ALIGNED of them steer the alignment.
COLUMNS = {
    "trajectory": slice(0, 5),  # shape and speed
    "shape": slice(0, 4),  # position and heading
    "speed": slice(4, 5),
    "pressure": slice(5, 6),
    "acceleration": slice(6, 7),
    "jerk": slice(7, 8),
    "jerk_direction": slice(8, 10),
    "pressure_change": slice(10, 11),
    "sway": slice(11, 13),  # of the pen's axis, in x and y
    "turning": slice(13, 14),  # the acceleration across the heading, positive to the left
    "turning_jerk": slice(14, 15),  # the jerk, likewise
}
FUNCTIONS, ALIGNED = 15, 6
_LAG = 2  # steps

_GAUSSIAN = np.exp(-0.5 * np.arange(-4, 5) ** 2)  # σ is one step
_SLOPE = np.array([-0.5, 0, 0.5])


@dataclass(frozen=True, eq=False)
class Movement:
    """Arrays have one row a point, and are NaN where the tablet does not record them.

    In-air points are deleted (Tanaka and Bargiela, section 4.1), and a pen lift takes one step.
    """

    recording: Recording
    duration: float  # seconds, time in the air included
    pen_strokes: int
    time: Floats  # seconds, on the signature's own clock
    pen_stroke: NDArray[np.int64]
    position: Floats  # (n, 2)
    ink_path: Floats  # (n, 2): the position less the jumps between pen strokes, which would swamp its slopes
    pressure: Floats
    altitude: Floats  # radians
    azimuth: Floats  # radians, unwrapped

    @cached_property
    def has_pressure(self) -> bool:
        return not np.isnan(self.pressure[0])

    @cached_property
    def functions(self) -> Floats:
        """(n, 15) time functions, each standardised, so that units, size and pressure range do not matter."""
        smooth = _filtered(np.array([*self.ink_path.T, self.pressure, *self._pen_axis[:2]]), _GAUSSIAN)
        slopes = _filtered(smooth[:3], _SLOPE)
        velocity = slopes[:2]
        acceleration = _filtered(velocity, _SLOPE)
        jerk = _filtered(acceleration, _SLOPE)
        speed = np.hypot(*velocity)
        heading = velocity / (speed + (1e-3 * speed.mean() or 1))
        sizes = np.hypot(*acceleration), np.hypot(*jerk)
        across = (heading[0] * y - heading[1] * x for x, y in (acceleration, jerk))
        aligned = *self.position.T, *heading, speed, self.pressure
        return _standardised(np.array([*aligned, *sizes, *jerk, slopes[2], *smooth[3:], *across]))

    @cached_property
    def lag_residuals(self) -> Floats:
        """Each function's residual against itself 20 ms later: what a slight error of timing alone costs."""
        return lagged_residuals(self.functions, _LAG)

    @cached_property
    def steering(self) -> Floats:
        """The functions that steer the alignment, laid out as it reads them."""
        return self.functions[:, :ALIGNED].copy()

    @cached_property
    def levels(self) -> Floats:
        """The logarithms of the duration and the mean pressure, then the pen's mean axis as a vector."""
        amounts = np.log(np.maximum([self.duration, self.pressure.mean()], 1e-6))
        return np.append(amounts, self._pen_axis.mean(axis=1))

    @cached_property
    def _pen_axis(self) -> Floats:
        lean = np.cos(self.altitude)
        return np.array([lean * np.cos(self.azimuth), lean * np.sin(self.azimuth), np.sin(self.altitude)])

    @cached_property
    def global_features(self) -> Floats:
        """Table 1: signing time, pen strokes, peak pressure, peak speed, the highest and lowest pen angle and
        pen direction, width and height."""
        speed = np.hypot(*np.diff(self.ink_path, axis=0).T).max() / STEP
        angles = self.altitude.max(), self.altitude.min(), self.azimuth.max(), self.azimuth.min()
        extent = np.ptp(self.position, axis=0)
        return np.array([self.duration, self.pen_strokes, self.pressure.max(), speed, *angles, *extent])

    @cached_property
    def local_features(self) -> Floats:
        """(n, 5) of section 4.4: x and y in the unit square, pressure over its peak, angle and direction."""
        extent = np.ptp(self.position, axis=0)
        boxed = (self.position - self.position.min(axis=0)) / np.where(extent > 0, extent, 1)
        pressure = self.pressure / abs(self.pressure).max()
        return np.column_stack([boxed, pressure, self.altitude, self.azimuth])


def prepare(signature: Signature) -> Movement:
    ink = np.flatnonzero(signature.pen_down)
    samples = np.stack([signature.t[ink], signature.x[ink], signature.y[ink]])
    steps = np.zeros_like(samples)
    steps[:, 1:] = samples[:, 1:] - samples[:, :-1]
    lift = np.append(False, ink[1:] - ink[:-1] > 1)
    steps[0, lift], steps[1:, lift] = STEP, 0
    clock, x, y = joined = steps.cumsum(axis=1)
    grid = np.linspace(0, clock[-1], min(max(round(clock[-1] / STEP) + 1, 2), MAX_POINTS))
    nearest = np.interp(grid, clock, np.arange(len(ink))).round().astype(int)
    ink_path = np.column_stack([np.interp(grid, clock, x), np.interp(grid, clock, y)])
    left_out = (samples - joined)[:, nearest]

    def resample(values: Floats | None, angle: bool = False) -> Floats:
        # Some tablets and formats fill a channel that they do not measure with a constant.
        if values is None or not np.ptp(values[ink]):
            return np.full(len(grid), np.nan)
        return np.interp(grid, clock, np.unwrap(np.radians(values[ink])) if angle else values[ink])

    return Movement(
        recording=signature.recording,
        duration=signature.duration,
        pen_strokes=int(lift.sum()) + 1,
        time=grid + left_out[0],
        pen_stroke=lift.cumsum()[nearest],
        position=ink_path + left_out[1:].T,
        ink_path=ink_path,
        pressure=resample(signature.pressure),
        altitude=np.radians(resample(signature.altitude)),
        azimuth=resample(signature.azimuth, angle=True),
    )


@njit(cache=True, nogil=True)
def _filtered(rows: Floats, weights: Floats) -> Floats:
    """Each row correlated with an odd number of weights. Past its ends, a row keeps its last value."""
    n, result = rows.shape[1], np.zeros(rows.shape)
    for r in range(len(rows)):
        for k in range(len(weights)):
            for i in range(n):
                result[r, i] += weights[k] * rows[r, min(max(i + k - len(weights) // 2, 0), n - 1)]
    return result


@njit(cache=True, nogil=True)
def _standardised(rows: Floats) -> Floats:
    """From (channels, n) to (n, channels), each with mean 0 and, unless it is constant, variance 1."""
    n, columns = rows.shape[1], np.empty((rows.shape[1], len(rows)))
    for r in range(len(rows)):
        mean, squares = rows[r, 0], 0.0  # from the first value, so that a constant's mean is exact
        for i in range(n):
            mean += (rows[r, i] - rows[r, 0]) / n
        for i in range(n):
            squares += (rows[r, i] - mean) ** 2
        scale = 1 / max(np.sqrt(squares / n), 1e-9)
        for i in range(n):
            columns[i, r] = (rows[r, i] - mean) * scale
    return columns
