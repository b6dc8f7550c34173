"""A signature as the matchers see it: its ink on one clock, whatever tablet recorded it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from sigstudy.pen.signature import Floats, Signature

STEP = 0.01  # seconds between points
MAX_POINTS = 2000  # longer writing gets a coarser clock, which bounds the cost of an alignment

SHAPE, VELOCITY, SPEED, ACCELERATION, PRESSURE, PRESSURE_CHANGE = [0, 1], [2, 3], 4, 8, 9, 10


@dataclass(frozen=True, eq=False)
class Movement:
    """Arrays have one row a point. In-air points are deleted (section 4.1), so a pen lift takes one step."""

    signature: Signature
    fixed_frame: bool
    time: Floats  # seconds, on the signature's own clock
    pen_stroke: NDArray[np.int64]
    position: Floats  # (n, 2)
    ink_path: Floats  # (n, 2): the position without the jumps between pen strokes
    pressure: Floats | None
    altitude: Floats | None  # radians
    azimuth: Floats | None  # radians, unwrapped

    @cached_property
    def boxed(self) -> Floats:
        """The position confined to the unit square (section 4.1)."""
        extent = np.ptp(self.position, axis=0)
        return (self.position - self.position.min(axis=0)) / np.where(extent > 0, extent, 1)

    @cached_property
    def global_features(self) -> Floats:
        """Table 1, NaN where not recorded: signing time, pen strokes, peak pressure, peak speed, the highest
        and lowest pen angle and pen direction, and (in a fixed frame only) width and height."""
        pressure, altitude, azimuth = self._pen_channels
        speed = np.hypot(*np.diff(self.ink_path, axis=0).T).max() / STEP
        extent = np.ptp(self.position, axis=0) if self.fixed_frame else (np.nan, np.nan)
        angles = altitude.max(), altitude.min(), azimuth.max(), azimuth.min()
        return np.array(
            [self.signature.duration, self.pen_stroke[-1] + 1, pressure.max(), speed, *angles, *extent]
        )

    @cached_property
    def local_features(self) -> Floats:
        """(n, 5) of section 4.4, NaN where not recorded: x, y, pressure over its peak, angle, direction."""
        pressure, altitude, azimuth = self._pen_channels
        return np.column_stack([self.boxed, pressure / (abs(pressure).max() or 1), altitude, azimuth])

    @property
    def _pen_channels(self) -> list[Floats]:
        absent = np.full(len(self.time), np.nan)
        return [absent if c is None else c for c in (self.pressure, self.altitude, self.azimuth)]

    @cached_property
    def size(self) -> float:
        """The root-mean-square distance of the ink from its centre."""
        return float(np.sqrt(self.position.var(axis=0).sum())) or 1.0

    @cached_property
    def functions(self) -> Floats:
        """(n, 11) standardised time functions; the last two, of pressure, are missing without it."""
        velocity = _slope(self.ink_path)
        speed = np.hypot(*velocity.T)
        heading = velocity / (speed + 1e-3 * speed.mean() + 1e-300)[:, None]
        acceleration = np.hypot(*np.gradient(velocity, axis=0).T)
        columns = [self.position, velocity, speed, heading, np.gradient(speed), acceleration]
        if self.pressure is not None:
            columns += [self.pressure, _slope(self.pressure)]
        values = np.column_stack(columns)
        values -= values.mean(axis=0)
        return values / np.maximum(values.std(axis=0), 1e-9)


def prepare(signature: Signature, fixed_frame: bool = True) -> Movement:
    ink = np.flatnonzero(signature.pen_down)
    lift = np.diff(ink, prepend=ink[0]) > 1
    t = signature.t[ink]
    clock = np.where(lift, STEP, np.diff(t, prepend=t[0])).cumsum()
    grid = np.linspace(0, clock[-1], int(np.clip(round(clock[-1] / STEP) + 1, 2, MAX_POINTS)))

    def resample(values: Floats) -> Floats:
        return np.interp(grid, clock, values)

    def joined(values: Floats) -> Floats:
        return resample(np.where(lift, 0, np.diff(values, prepend=values[0])).cumsum())

    def angle(degrees: Floats | None) -> Floats | None:
        return None if degrees is None else resample(np.unwrap(np.radians(degrees[ink])))

    x, y = signature.x[ink], signature.y[ink]
    jumps = np.column_stack([np.where(lift, np.diff(v, prepend=v[0]), 0).cumsum() for v in (x, y)])
    nearest = resample(np.arange(len(ink), dtype=float)).round().astype(int)
    ink_path = np.column_stack([joined(x), joined(y)])
    return Movement(
        signature=signature,
        fixed_frame=fixed_frame,
        time=resample(t),
        pen_stroke=lift.cumsum()[nearest],
        position=ink_path + jumps[nearest],
        ink_path=ink_path,
        pressure=None if signature.pressure is None else resample(signature.pressure[ink]),
        altitude=angle(signature.altitude),
        azimuth=angle(signature.azimuth),
    )


def _slope(values: Floats) -> Floats:
    return np.gradient(gaussian_filter1d(values, 1.0, axis=0, mode="nearest"), axis=0)
