"""What an examiner measures on a signature, in the units of its file. The matchers use none of this."""

from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from math import nan
from typing import NamedTuple

import numpy as np

from sigstudy.pen.signature import Floats, Signature

RELATIVE_SPEED = "own diagonals/s"  # the unit of `Pen.relative_speed`
_WINDOW = 0.04  # seconds over which speed is taken, so that it hardly depends on the sampling rate


class Pen:
    """The pen's course on the surface. Arrays have one value for each point of ink."""

    def __init__(self, signature: Signature) -> None:
        ink = np.flatnonzero(signature.pen_down)
        self.signature = signature
        self.time, self.x, self.y = signature.t[ink], signature.x[ink], signature.y[ink]
        self.pressure = None if signature.pressure is None else signature.pressure[ink]
        self.altitude = None if signature.altitude is None else signature.altitude[ink]
        joined = np.diff(ink) == 1
        self.pen_stroke = np.append(0, ~joined).cumsum()
        self.width, self.height = float(np.ptp(self.x)), float(np.ptp(self.y))
        self._seconds = np.diff(self.time) * joined
        self._clock = np.append(0, self._seconds).cumsum()  # it stands still in the air
        self._travelled = np.append(0, np.hypot(np.diff(self.x), np.diff(self.y)) * joined).cumsum()
        self.time_down, self.length = float(self._clock[-1]), float(self._travelled[-1])

    @cached_property
    def speed(self) -> Floats:
        before, after = ((self._clock + side * _WINDOW / 2).clip(0, self.time_down) for side in (-1, 1))
        start, end = (np.interp(moment, self._clock, self._travelled) for moment in (before, after))
        return np.asarray((end - start) / np.maximum(after - before, 1e-9))

    @property
    def relative_speed(self) -> Floats:
        """In diagonals of its own bounding box per second, which needs no unit of length."""
        return self.speed / (float(np.hypot(self.width, self.height)) or 1)

    def mean(self, values: Floats | None) -> float:
        """Over time and not over points, which some devices space unevenly."""
        if values is None or not self.time_down:
            return nan
        return float(self._seconds @ (values[1:] + values[:-1]) / 2 / self.time_down)


class Scale(Enum):
    """What two recordings must share for their values to be compared."""

    NONE = auto()
    LENGTH = auto()
    PRESSURE = auto()


class Measure(NamedTuple):
    label: str
    unit: str  # "{}" stands for the file's unit of length
    value: Callable[[Pen], float]  # NaN where the recording has none
    scale: Scale = Scale.NONE
    decimals: int | None = None  # None: as many as give three digits


MEASURES = {
    "duration": Measure("Duration", "s", lambda pen: pen.signature.duration, decimals=2),
    "in_air_time": Measure("In-air time", "s", lambda pen: pen.signature.in_air_time, decimals=2),
    "pen_strokes": Measure("Pen strokes", "", lambda pen: pen.pen_stroke[-1] + 1, decimals=0),
    "width": Measure("Width", "{}", lambda pen: pen.width, Scale.LENGTH),
    "height": Measure("Height", "{}", lambda pen: pen.height, Scale.LENGTH),
    "aspect": Measure("Width ÷ height", "", lambda pen: pen.width / (pen.height or nan), decimals=2),
    "path_length": Measure("Path length", "{}", lambda pen: pen.length, Scale.LENGTH),
    "mean_speed": Measure(
        "Mean speed", "{}/s", lambda pen: pen.length / (pen.time_down or nan), Scale.LENGTH
    ),
    "peak_speed": Measure("Peak speed", "{}/s", lambda pen: pen.speed.max(), Scale.LENGTH),
    "mean_pressure": Measure(
        "Mean pressure", "device units", lambda pen: pen.mean(pen.pressure), Scale.PRESSURE
    ),
    "peak_pressure": Measure(
        "Peak pressure",
        "device units",
        lambda pen: nan if pen.pressure is None else pen.pressure.max(),
        Scale.PRESSURE,
    ),
    "altitude": Measure("Mean pen altitude", "degrees", lambda pen: pen.mean(pen.altitude), decimals=0),
}
