"""Wacom loggers and BDALab: a count line, then `x y t on_surface azimuth altitude pressure`."""

import numpy as np

from sigstudy.pen.angles import in_degrees
from sigstudy.pen.clock import seconds_per_tick
from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import NO_COUNT_LINE, Layout, Misfit, check_complete, file_name, grid_of
from sigstudy.pen.samples import Samples
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import Source

_NAME = file_name(r"(u\d+)s(\d+)_hw(\d+)")


def matches(source: Source) -> bool:
    grid = source.grid
    return grid is not None and grid.count is not None and grid.width == 7 and _marks_surface(grid.values)


def misfit(source: Source) -> Misfit | None:
    if (grid := source.grid) is None or grid.width != 7:
        return None
    if _marks_surface(grid.values):
        return NO_COUNT_LINE
    return Misfit("its fourth column is not 1 on the surface and 0 in the air, where there is no pressure")


def _marks_surface(values: Floats) -> bool:
    on_surface, pressure = values[:, 3], values[:, 6]
    in_air = pressure[on_surface == 0]
    return bool(on_surface.max() == 1 and np.count_nonzero(in_air > 0) <= len(in_air) / 2)


def unit_of(x: Floats) -> str:
    """A tablet counts in whole numbers, which BDALab's tools turn into millimetres."""
    return "mm" if (x % 1).any() else "device"


def read(source: Source) -> Samples:
    grid = grid_of(source, 7)
    check_complete(grid.count, len(grid.values), slack=0.1)
    x, y, t, on_surface, azimuth, altitude, pressure = grid.values.T
    samples = Samples(x, y, ink=on_surface != 0, pressure=pressure, unit=unit_of(x))
    samples.azimuth, samples.altitude = in_degrees(azimuth, altitude)
    if np.ptp(t):
        samples.t = t * seconds_per_tick(t)
    return samples


def identify(name: str) -> Identity | None:
    match = _NAME(name)
    return Identity(match[1].lower(), str(int(match[2])), True, int(match[3])) if match else None


LAYOUT = Layout("svc", "Wacom .svc", matches, read, identify, number_label="hw", misfit=misfit)
