"""Wacom loggers and BDALab: a count line, then `x y t on_surface azimuth altitude pressure`."""

import numpy as np

from sigstudy.pen.clock import seconds_per_tick
from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, check_complete, file_name, grid_of
from sigstudy.pen.samples import Samples, in_degrees
from sigstudy.pen.source import Source

_NAME = file_name(r"(u\d+)s(\d+)_hw(\d+)")


def matches(source: Source) -> bool:
    grid = source.grid
    if grid is None or grid.count is None or grid.width != 7:
        return False
    on_surface, pressure = grid.values[:, 3], grid.values[:, 6]
    in_air = pressure[on_surface == 0]
    return bool(on_surface.max() == 1 and np.count_nonzero(in_air > 0) <= len(in_air) / 2)


def read(source: Source) -> Samples:
    grid = grid_of(source, 7)
    check_complete(grid.count, len(grid.values), slack=0.1)
    x, y, t, on_surface, azimuth, altitude, pressure = grid.values.T
    samples = Samples(x, y, ink=on_surface != 0, pressure=pressure)
    samples.azimuth, samples.altitude = in_degrees(azimuth, altitude)
    if np.ptp(t):
        samples.t = t * seconds_per_tick(t)
    if (x % 1).any():
        samples.unit = "mm"
    return samples


def identify(name: str) -> Identity | None:
    match = _NAME(name)
    return Identity(match[1].lower(), str(int(match[2])), True, int(match[3])) if match else None


LAYOUT = Layout("svc", "Wacom .svc", matches, read, identify, number_label="hw")
