"""One file's bytes, and the views of them that several layouts share. Each is worked out at most once."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.options import ReadOptions
from sigstudy.pen.signature import Floats
from sigstudy.pen.text import encoding_of

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_ROW = re.compile(rf"\s*{_NUMBER}(?:\s+{_NUMBER}){{2,11}}\s*")
_MARKUP = re.compile(r"\s*(?:(?P<xml><)|(?P<json>\{|\[\s*[\[\]{]))")
_LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_LONGEST_HEADER = 4
_LONGEST_LINE = 20_000


@dataclass
class Grid:
    """Rows of numbers separated by spaces, under at most a few other lines."""

    header: list[str]
    lines: list[str]
    start: int

    @cached_property
    def values(self) -> Floats:
        return parse_numbers(self.lines[self.start :], self.start + 1)

    @cached_property
    def width(self) -> int:
        return len(self.lines[self.start].split())

    @property
    def count(self) -> int | None:
        """The number of points announced by a count line."""
        return int(self.header[0]) if len(self.header) == 1 and is_count(self.header[0]) else None


@dataclass
class Source:
    data: bytes
    name: str
    options: ReadOptions
    code_page: str = ""  # if it is not Unicode, and someone has said which

    @cached_property
    def encoding(self) -> str:
        return encoding_of(self.data, self.code_page)

    @cached_property
    def text(self) -> str:
        """The decoded file; empty if it is not text."""
        return self.data.decode(self.encoding, "replace").lstrip("\ufeff") if self.encoding else ""

    @cached_property
    def lines(self) -> list[str]:
        if (
            len(self.text) > limits.POINTS_PER_FILE
            and sum(map(self.text.count, _LINE_ENDS)) > 3 * limits.POINTS_PER_FILE + 100
        ):
            raise too_many_points()
        lines = self.text.splitlines()
        if len(self.text) > _LONGEST_LINE and max(map(len, lines)) > _LONGEST_LINE:
            number = next(i for i, line in enumerate(lines, 1) if len(line) > _LONGEST_LINE)
            raise ReadError(f"it is longer than {_LONGEST_LINE:,} characters, so this is no table", number)
        return lines

    @cached_property
    def markup(self) -> str:
        """ "xml" or "json" if it opens as those do, and otherwise empty."""
        match = _MARKUP.match(self.text)
        return str(match.lastgroup) if match else ""

    @cached_property
    def grid(self) -> Grid | None:
        """The file as a grid, or None if it does not start like one."""
        if self.markup:
            return None
        header: list[str] = []
        for start, line in enumerate(self.lines):
            counted = len(header) == 1 and is_count(header[0]) and line.lstrip()[:1].isdigit()
            if counted or (len(line) < 500 and _ROW.fullmatch(line)):
                return Grid(header, self.lines, start)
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
