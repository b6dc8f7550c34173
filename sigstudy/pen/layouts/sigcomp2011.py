"""SigComp2011 .hwr: `x y pressure` without a header or a clock. SigComp2015 and MovAlyzeR look the same."""

import re

from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, Misfit, file_name, folders_of, grid_of, rises
from sigstudy.pen.pen_state import marks_starts
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source

# Releases differ in order, but a forgery always has its forger's number before the writer's.
_FORGED = (
    file_name(r"(?:\d{4}|0?\d{3}_)(?P<writer>\d{3})_(?P<number>\d{1,9})"),
    file_name(r"(?P<number>\d{1,2})_(?:\d{4}|0?\d{3}_)(?P<writer>\d{3})"),
)
_GENUINE = (
    file_name(r"(?P<number>\d{2})_(?P<writer>\d{3})"),
    file_name(r"(?P<writer>\d{1,3})_(?P<number>\d{1,2})"),
)
_OTHER_LANGUAGE = re.compile("chinese|japanese|german")  # whose writers have the Dutch ones' numbers


def matches(source: Source) -> bool:
    if not _has_pressure(source):
        return False
    pressure = grid_of(source, 3).values[:, 2]
    return source.name.lower().endswith(".hwr") or bool(pressure[-1] <= 0 and pressure.max() > 5)


def misfit(source: Source) -> Misfit | None:
    if not _has_pressure(source) or source.name.lower().endswith(".hwr"):
        return None
    # Names such as 1_1.txt are too common to vouch for it.
    return Misfit("it does not end with the pen in the air", harmless=bool(source.options.neighbours))


def _has_pressure(source: Source) -> bool:
    """And not a button or a clock."""
    grid = source.grid
    if grid is None or grid.header or grid.width != 3:
        return False
    return not marks_starts(grid.values[:, 2]) and not rises(grid.values[:, 2])


def read(source: Source) -> Samples:
    x, y, pressure = grid_of(source, 3).values.T
    return Samples(x, y, ink=pressure > 0, pressure=pressure, rate_hz=200)


def identify(name: str) -> Identity | None:
    for pattern in _FORGED + _GENUINE:
        if match := pattern(name):
            # The innermost folder that names a language counts, since an outer one may name two.
            named = [each for each in folders_of(name) if "dutch" in each or _OTHER_LANGUAGE.search(each)]
            language = _OTHER_LANGUAGE.search(named[-1]) if named and "dutch" not in named[-1] else None
            subject = f"{language[0]}-{match['writer']}" if language else match["writer"]
            genuine = pattern in _GENUINE
            return Identity(subject, "1" if genuine else None, genuine, int(match["number"]))
    return None


LAYOUT = Layout("sigcomp2011", "SigComp2011 .hwr", matches, read, identify, misfit=misfit)
