"""The quantities of one recording from which its kinematic measures are taken."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ageing.methods.cleaning import Indices, Signal, resample
from ageing.methods.kinematics.flow import Flow
from ageing.methods.kinematics.hover import flights
from ageing.methods.kinematics.ink import Ink, extent
from ageing.methods.kinematics.pressure import Pressure, pressure_of
from ageing.methods.kinematics.spiral import Spiral, spiral_of
from ageing.methods.kinematics.tremor import SLOWEST_RATE_HZ, Tremor, tremor_of
from ageing.methods.parameters import KINEMATIC
from ageing.methods.settings import FitError
from ageing.methods.tempo import natural_cutoff
from sigstudy.pen.signature import Floats, Signature


def kinematics(signature: Signature) -> dict[str, float]:
    """The value of each of `KINEMATIC`; NaN where the recording has none."""
    movement = Movement(signature)
    return {name: float(parameter.value(movement)) for name, parameter in KINEMATIC.items()}


class Movement:
    """Each quantity is worked out when a measure first asks for it."""

    def __init__(self, signature: Signature) -> None:
        self.signature: Signature = signature
        down = signature.pen_down
        changes = np.flatnonzero(down[1:] != down[:-1])
        self.lifts: Indices = changes[::2]  # the last point of ink before each gap
        self.landings: Indices = changes[1::2] + 1
        self._first = np.concatenate(([0], self.landings))
        self._last = np.concatenate((self.lifts, [len(down) - 1]))
        self._spans = signature.t[self._last] - signature.t[self._first]

    @cached_property
    def in_air_time(self) -> float:
        return self.signature.in_air_time

    @cached_property
    def ink(self) -> Ink:
        return Ink(self.signature)

    def extent(self, axis: Floats) -> float:
        return extent(np.ascontiguousarray(axis, float), self.signature.pen_down)

    @cached_property
    def spiral(self) -> Spiral:
        return spiral_of(self.ink)

    @cached_property
    def pressure(self) -> Pressure:
        t, pressure = self.signature.t, self.signature.pressure
        if pressure is None:
            return Pressure()
        return pressure_of(np.ascontiguousarray(t, float), pressure, self._first, self._last)

    @cached_property
    def tremor(self) -> Tremor:
        if self._raw is None or (self._last - self._first).sum() < SLOWEST_RATE_HZ * self._spans.sum():
            return Tremor()
        return tremor_of(self._raw, self.ink.size)

    def of_flow(self, quantity: Callable[[Flow], float]) -> float:
        """NaN if the pen never moves on the surface, or is down for too long."""
        return quantity(self._flow) if self._flow and self._flow.usual_speed else math.nan

    @property
    def in_air_path(self) -> float:
        in_air = flights(self.signature, self.lifts, self.landings)
        if in_air is None:
            return math.nan
        flow = self._filtered(in_air, self.signature.t[self.landings] - self.signature.t[self.lifts])
        return flow.length if flow else math.nan

    @cached_property
    def _raw(self) -> Signal | None:
        try:
            return resample(self.signature)
        except FitError:
            return None

    @cached_property
    def _cutoff_hz(self) -> float | None:
        return None if self._raw is None else natural_cutoff(self._raw).cutoff_hz

    @cached_property
    def _flow(self) -> Flow | None:
        return self._filtered(self.signature, self._spans)

    def _filtered(self, signature: Signature, spans: Floats) -> Flow | None:
        try:
            return None if self._cutoff_hz is None else Flow(signature, spans, self._cutoff_hz)
        except FitError:
            return None
