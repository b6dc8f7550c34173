"""xLongSignDB: as .svc, with a synthetic clock. Only its names tell it apart."""

from bisect import bisect_left
from dataclasses import replace

from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, file_name, svc
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source

_NAME = file_name(r"(\d+)_sg(\d+)")
_LAST_OF_SESSION = (4, 8, 12, 16, 31, 46)
_MONTHS = (0, 2, 4, 6, 12, 15)


def matches(source: Source) -> bool:
    return bool(_NAME(source.name)) and svc.matches(source)


def read(source: Source) -> Samples:
    return replace(svc.read(source), t=None, rate_hz=100)


def identify(name: str) -> Identity | None:
    if not (match := _NAME(name)):
        return None
    number = int(match[2])
    index = bisect_left(_LAST_OF_SESSION, number)
    if number < 1 or index == len(_MONTHS):
        return Identity(match[1], None, True, number)
    return Identity(match[1], str(index + 1), True, number, _MONTHS[index])


LAYOUT = Layout("xlongsigndb", "xLongSignDB", matches, read, identify)
