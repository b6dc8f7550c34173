"""One file's bytes, and the views of them that several layouts share. Each is worked out at most once."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.options import ReadOptions
from sigstudy.pen.signature import Floats

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_ROW = re.compile(rf"\s*{_NUMBER}(?:\s+{_NUMBER}){{2,11}}\s*")
_LONGEST_HEADER = 4


@dataclass(frozen=True)
class Grid:
    """Rows of numbers separated by spaces, under at most a few other lines."""

    header: list[str]
    values: Floats

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @property
    def count(self) -> int | None:
        """The number of points announced by a count line."""
        return int(self.header[0]) if len(self.header) == 1 and is_count(self.header[0]) else None


@dataclass
class Source:
    data: bytes
    name: str
    options: ReadOptions

    @cached_property
    def text(self) -> str:
        """The decoded file; empty if it is not text."""
        if self.data.isascii() and b"\0" not in self.data:
            return self.data.decode()
        from charset_normalizer import from_bytes

        match = from_bytes(self.data, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"]).best()
        return str(match).lstrip("\ufeff") if match else ""

    @cached_property
    def lines(self) -> list[str]:
        if max(self.text.count("\n"), self.text.count("\r")) > 2 * limits.POINTS_PER_FILE + 100:
            raise too_many_points()
        return self.text.splitlines()

    @cached_property
    def grid(self) -> Grid | None:
        """The file as a grid, or None if it does not start like one."""
        if self.text.lstrip()[:1] in "<[{":
            return None
        header: list[str] = []
        for start, line in enumerate(self.lines):
            if len(line) < 500 and _ROW.fullmatch(line):
                return Grid(header, parse_numbers(self.lines[start:], start + 1))
            if line.strip():
                header.append(line.strip())
            if len(header) > _LONGEST_HEADER or len(line) >= 500:
                break
        return None


def is_count(text: str) -> bool:
    return text.isdecimal() and len(text) < 12


def too_many_points() -> ReadError:
    return ReadError(f"it has more than the limit of {limits.POINTS_PER_FILE:,} points a file")


def parse_numbers(lines: list[str], first_line: int) -> Floats:
    """Rows of equal length, shape (rows, columns). Empty lines are passed over."""
    try:
        values = np.loadtxt(lines, ndmin=2, comments=None)
        if np.isfinite(values).all():
            return values
    except ValueError:
        pass
    width = len(lines[0].split())
    for number, line in enumerate(lines, first_line):
        cells = line.split(maxsplit=limits.COLUMNS)
        for cell in cells:
            to_number(cell, number)
        if cells and len(cells) != width:
            raise ReadError(f"it has {len(cells)} values where the lines above have {width}", number)
    raise ReadError("its numbers can't be read")


def to_number(cell: str, line: int | None) -> float:
    try:
        if np.isfinite(value := float(cell)) and "_" not in cell:
            return value
    except ValueError:
        pass
    raise ReadError(f"“{cell[:40]}” is not a number" if cell else "a value is missing", line)
