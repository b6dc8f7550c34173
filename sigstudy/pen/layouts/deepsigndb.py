"""DeepSignDB: a count line, then `x y t … pressure` in 4, 6 or 7 columns, by stylus or by finger."""

import re

import numpy as np

from sigstudy.pen.angles import in_degrees
from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, check_complete, file_name, folders_of, grid_of, svc, svc2004
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source

_NAME = file_name(r"(u\d+)_([gs])_(.+?)")
_SESSION = re.compile(r"s(\d{4})(?!\d)|(?:^|_)s(\d{1,2})_", re.IGNORECASE | re.ASCII)


def matches(source: Source) -> bool:
    grid = source.grid
    if grid is None or grid.count is None or grid.width not in (4, 6, 7):
        return False
    if _NAME(source.name):
        return grid.width == 7 or not svc2004.matches(source)
    # Without its name, only what no other layout writes.
    fourth = grid.values[:, 3]
    is_own = not fourth.any() if grid.width == 7 else fourth.max() > 5 or grid.width == 6
    return bool(is_own) and not svc.matches(source) and not svc2004.matches(source)


def read(source: Source) -> Samples:
    grid = grid_of(source, 4, 6, 7)
    check_complete(grid.count, len(grid.values))
    x, y, t, *_, pressure = grid.values.T
    samples = Samples(x, y, t / 1000 if t.any() else None, rate_hz=100)
    folders = folders_of(source.name)
    if "finger" in folders[-2:] or (not np.ptp(pressure) and "stylus" not in folders[-2:]):
        samples.y_down, samples.fixed_rate, samples.device = True, False, "finger"
        return samples
    samples.ink, samples.pressure, samples.fixed_rate = pressure > 0, pressure, None
    if grid.width > 4:
        samples.azimuth, samples.altitude = in_degrees(*grid.values.T[-3:-1])
    return samples


def identify(name: str) -> Identity | None:
    if not (match := _NAME(name)):
        return None
    # Writer numbers restart in the evaluation set.
    subject = ("eval-" if "evaluation" in folders_of(name) else "") + match[1].lower()
    session, numbers = _SESSION.search(match[3]), re.findall(r"[0-9]{1,9}", match[3])
    genuine = match[2].lower() == "g"
    label = str(int(session[1] or session[2])) if session else "1"
    return Identity(subject, label if genuine else None, genuine, int(numbers[-1]) if numbers else None)


LAYOUT = Layout("deepsigndb", "DeepSignDB", matches, read, identify)
