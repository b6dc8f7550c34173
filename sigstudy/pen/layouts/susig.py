"""SUSIG .sig: two header lines, then `x y t_ms pressure end`, where end marks a pen stroke's last point."""

import re

import numpy as np

from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, Misfit, check_complete, file_name, grid_of
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source

_NAME = file_name(r"(\d+)_(\d+|g|f)_(\d+)")


def matches(source: Source) -> bool:
    grid = source.grid
    if grid is None or grid.width != 5 or not grid.header:
        return False
    named = len(grid.header) == 2 and source.name.lower().endswith(".sig")
    return named or "endpts" in "".join(grid.header).lower()


def misfit(source: Source) -> Misfit | None:
    if (grid := source.grid) is None or grid.width != 5 or not np.isin(grid.values[:, 4], (0, 1)).all():
        return None
    # Names such as 1_1_1.txt are too common to vouch for it.
    return Misfit("it lacks the two header lines", harmless=bool(source.options.neighbours))


def read(source: Source) -> Samples:
    grid = grid_of(source, 5)
    if size := re.search(r"DataSize:\s*([0-9]{1,9})", " ".join(grid.header)):
        check_complete(int(size[1]), len(grid.values))
    x, y, t, pressure, end = grid.values.T
    return Samples(x, y, t / 1000, starts=np.roll(end == 1, 1), pressure=pressure, y_down=True)


def identify(name: str) -> Identity | None:
    if not (match := _NAME(name)):
        return None
    part = match[2].lower()
    session = {"f": None, "g": "1"}.get(part, part)
    return Identity(match[1], session, part != "f", int(match[3]))


LAYOUT = Layout("susig", "SUSIG .sig", matches, read, identify, misfit=misfit)
