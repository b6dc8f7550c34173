"""One module for each file layout. Every module here that defines LAYOUT is found by itself."""

import importlib
import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from sigstudy.pen.errors import ReadError
from sigstudy.pen.identity import Identity
from sigstudy.pen.parts import Part
from sigstudy.pen.samples import Samples
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import Grid, Source


class Misfit(NamedTuple):
    """The rule of a layout that a file of its shape breaks."""

    cause: str
    harmless: bool = False  # it is read all the same, if its name or its neighbours vouch for the layout


@dataclass(frozen=True)
class Layout:
    key: str
    label: str
    matches: Callable[[Source], bool]  # whether the content can be of this layout
    read: Callable[[Source], Samples]
    identify: Callable[[str], Identity | None] = lambda name: None  # from a path in this layout's naming
    last_resort: bool = False  # tried only where no other layout matches
    # A file's recordings, if it names their tasks. It sees every file, so it turns others away quickly.
    split: Callable[[Source], list[Part]] | None = None
    number_label: str = ""  # what precedes the number in its names, if that may count tasks or repeats
    reads_whole: bool = False  # a file that `split` takes apart also makes sense as one recording
    misfit: Callable[[Source], Misfit | None] = lambda source: None  # of a file that does not match


@cache
def all_layouts() -> dict[str, Layout]:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return {module.LAYOUT.key: module.LAYOUT for module in modules}


def file_name(pattern: str) -> Callable[[str], re.Match[str] | None]:
    """A matcher of the last part of a path, without its extension and in any letter case."""
    compiled = re.compile(rf"(?:{pattern})(?:\.[a-z]\w*)?", re.IGNORECASE | re.ASCII)
    return lambda path: compiled.fullmatch(path.rpartition("/")[2][:255])


def folders_of(path: str) -> list[str]:
    return path.lower().split("/")[:-1]


def grid_of(source: Source, *widths: int) -> Grid:
    """The file's numbers, for a reader that may have been chosen by hand."""
    if source.grid is None or source.grid.width not in widths:
        found = f"{source.grid.width}" if source.grid else "no rows of"
        raise ReadError(
            f"it has {found} numbers where this layout has {' or '.join(map(str, widths))} on each line"
        )
    return source.grid


def rises(values: Floats) -> bool:
    """As a clock does."""
    return bool((np.diff(values) >= 0).all())


def check_complete(announced: int | None, found: int, slack: float = 0.0) -> None:
    if announced is not None and found < announced * (1 - slack) - 1:
        raise ReadError(f"it is cut short: {announced:,} points are announced, but {found:,} follow", 1)


NO_COUNT_LINE = Misfit("its first line is not the number of points", harmless=True)
