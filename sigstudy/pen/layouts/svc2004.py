"""SVC2004: a count line, then `x y t_ms button`; Task 2 adds `azimuth altitude pressure`."""

import numpy as np

from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import NO_COUNT_LINE, Layout, Misfit, check_complete, file_name, grid_of
from sigstudy.pen.pen_state import are_single
from sigstudy.pen.samples import Samples
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import Source

_NAME = file_name(r"U(\d+)S(\d+)|USER(\d+)_(\d+)")


def matches(source: Source) -> bool:
    grid = source.grid
    if grid is None or grid.count is None or grid.width not in (4, 7):
        return False
    return grid.values[0, 3] in (0, 2, 4) and _zeros_are_ink(grid.values)


def misfit(source: Source) -> Misfit | None:
    if (grid := source.grid) is None or grid.width not in (4, 7):
        return None
    if not _zeros_are_ink(grid.values):
        return Misfit("its fourth column is no button that is 0 only where a pen stroke starts")
    if np.median(np.diff(grid.values[:, 2], prepend=0)) != 10:
        return Misfit("its third column does not rise by 10 ms")
    return NO_COUNT_LINE if grid.count is None else Misfit("its first button is not 0", harmless=True)


def _zeros_are_ink(values: Floats) -> bool:
    button = values[:, 3]
    if values.shape[1] == 4:
        return bool(0 < button.max() <= 5 and are_single(button == 0))
    pressed = values[button == 0, 6] > 0
    mostly = int(np.count_nonzero(pressed)) > len(pressed) / 2
    return len(pressed) < len(button) and (mostly or not len(pressed))


def read(source: Source) -> Samples:
    grid = grid_of(source, 4, 7)
    check_complete(grid.count, len(grid.values))
    x, y, t, button, *more = grid.values.T
    # 2 and 4 are the side buttons held in the air.
    ink = (button != 2) & (button != 4)
    samples = Samples(x / 100, y / 100, t / 1000, ink, starts=button == 0, unit="mm")
    if more:
        samples.azimuth, samples.altitude, samples.pressure = more[0] / 10, more[1] / 10, more[2]
    return samples


def identify(name: str) -> Identity | None:
    if not (match := _NAME(name)):
        return None
    writer, number = match[1] or match[3], int(match[2] or match[4])
    session = None if number > 20 else "1" if number <= 10 else "2"
    return Identity(f"U{writer}", session, number <= 20, number)


LAYOUT = Layout("svc2004", "SVC2004", matches, read, identify, misfit=misfit)
