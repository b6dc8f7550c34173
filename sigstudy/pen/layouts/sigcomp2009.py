"""SigComp2009 .hwr: `<label> <count>`, then `x y pressure azimuth altitude` at 200 Hz."""

import re

import numpy as np

from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, Misfit, check_complete, file_name, grid_of, rises
from sigstudy.pen.samples import Samples
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import Grid, Source

_NFI = file_name(r"NFI-(?P<signer>\d{3})(?P<number>\d\d)(?P<target>\d{3})")
_NISDCC = file_name(r"NISDCC-(?P<signer>\d+)_(?P<target>\d+)_(?P<number>\d+)(?:_\w+)?")
_HEADER = re.compile(r"\S+\s+([0-9]{1,9})")


def _count(grid: Grid) -> int | None:
    match = _HEADER.fullmatch(grid.header[0]) if len(grid.header) == 1 else None
    return int(match[1]) if match else None


def matches(source: Source) -> bool:
    return source.grid is not None and source.grid.width == 5 and _count(source.grid) is not None


def misfit(source: Source) -> Misfit | None:
    if source.grid is None or source.grid.width != 5 or rises(source.grid.values[:, 2]):
        return None
    return Misfit("its first line is not a label and the number of points", harmless=True)


def _bridged(values: Floats, valid: np.ndarray) -> Floats:
    """Junk replaced from its neighbours. Dropping its rows would shorten the clock."""
    if not valid.any():
        return np.zeros_like(values)
    return np.interp(np.arange(len(values)), valid.nonzero()[0], values[valid])


def read(source: Source) -> Samples:
    grid = grid_of(source, 5)
    check_complete(_count(grid), len(grid.values), slack=0.1)
    x, y, pressure, azimuth, altitude = grid.values.T
    real = (x != 0) | (y != 0) | (pressure > 0)
    angled = real & (abs(azimuth - 1800) <= 1800) & (altitude > 0) & (altitude <= 900)
    x, y, pressure = (_bridged(channel, real) for channel in (x, y, pressure))
    return Samples(
        x / 100,
        y / 100,
        ink=pressure > 0,
        pressure=pressure,
        azimuth=_bridged(azimuth, angled) / 10,
        altitude=_bridged(altitude, angled) / 10,
        unit="mm",
        rate_hz=200,
    )


def identify(name: str) -> Identity | None:
    if not (match := _NFI(name) or _NISDCC(name)):
        return None
    genuine = int(match["signer"]) == int(match["target"])
    subject = f"{match[0].partition('-')[0].upper()}-{match['target']}"
    return Identity(subject, "1" if genuine else None, genuine, int(match["number"]))


LAYOUT = Layout("sigcomp2009", "SigComp2009 .hwr", matches, read, identify, misfit=misfit)
