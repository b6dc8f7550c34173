"""SigComp2011 .hwr: `x y pressure` without a header or a clock. SigComp2015 and MovAlyzeR look the same."""

import numpy as np

from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, file_name, folders_of, grid_of, svc2004
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source

_GENUINE = file_name(r"(\d{1,3})_(\d{1,2})")
_NUMBER_FIRST = file_name(r"(\d{2})_(\d{3})")
_FORGED = file_name(r"\d{4}(?P<writer>\d{3})_(?P<number>\d+)")
_FORGED_NUMBER_FIRST = file_name(r"(?P<number>\d{1,2})_\d{4}(?P<writer>\d{3})")


def matches(source: Source) -> bool:
    grid = source.grid
    if grid is None or grid.header or grid.width != 3:
        return False
    pressure = grid.values[:, 2]
    if svc2004.marks_starts(pressure) or (np.diff(pressure) >= 0).all():  # a button, or a clock
        return False
    return source.name.lower().endswith(".hwr") or bool(pressure[-1] <= 0 and pressure.max() > 5)


def read(source: Source) -> Samples:
    x, y, pressure = grid_of(source, 3).values.T
    return Samples(x, y, ink=pressure > 0, pressure=pressure, rate_hz=200)


def identify(name: str) -> Identity | None:
    """Releases differ in order, but a forgery always puts four digits of its forger before the writer."""
    if match := _FORGED(name) or _FORGED_NUMBER_FIRST(name):
        return Identity(match["writer"], None, False, int(match["number"]))
    if match := _NUMBER_FIRST(name):
        writer, number = match[2], match[1]
    elif match := _GENUINE(name):
        writer, number = match[1], match[2]
    else:
        return None
    forged = any("forg" in folder for folder in folders_of(name))
    return Identity(writer, None if forged else "1", not forged, int(number))


LAYOUT = Layout("sigcomp2011", "SigComp2011 .hwr", matches, read, identify)
