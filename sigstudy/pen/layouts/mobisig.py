"""MOBISIG: a CSV from a phone, in pixels and ms. Both velocities are 0 where the finger lands."""

from sigstudy.pen import clock
from sigstudy.pen.errors import ReadError
from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, file_name
from sigstudy.pen.samples import Samples
from sigstudy.pen.sheet import sheets_of
from sigstudy.pen.source import Source

_NAME = file_name(r"SIGN_(GEN|FOR)_(USER\d+)_USER\d+_(\d+)")
_HEADINGS = ["x", "y", "timestamp", "pressure", "velocityx", "velocityy"]


def matches(source: Source) -> bool:
    opening = source.text[:2000].lower()
    return "fingerarea" in opening and "velocityx" in opening


def read(source: Source) -> Samples:
    sheet = sheets_of(source)[0]
    for row, cells in enumerate(sheet.top):
        headings = [cell.lower() for cell in cells]
        if set(_HEADINGS) <= set(headings):
            x, y, t, pressure, vx, vy = sheet.numbers(row + 1, [*map(headings.index, _HEADINGS)]).T
            break
    else:
        raise ReadError(f"this layout has the columns {', '.join(_HEADINGS)}")
    starts = (vx == 0) & (vy == 0)
    if len(t) > 1:
        steps = clock.steps_of(t / 1000)
        # A resting finger has no velocity either, but leaves no gap.
        starts[1:] &= steps > 2 * clock.period_of(steps)
    return Samples(x, y, t / 1000, None, starts, pressure, y_down=True, unit="px", fixed_rate=False)


def identify(name: str) -> Identity | None:
    if not (match := _NAME(name)):
        return None
    genuine = match[1].upper() == "GEN"
    return Identity(match[2].upper(), "1" if genuine else None, genuine, int(match[3]))


LAYOUT = Layout("mobisig", "MOBISIG", matches, read, identify)
