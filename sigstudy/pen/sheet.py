"""The cells of a CSV, TSV or xlsx file."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from sigstudy.pen.errors import ReadError
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import Source, to_number
from sigstudy.pen.workbook import is_workbook, workbook_lines

if TYPE_CHECKING:
    from _csv import Reader

_TOP_LINES = 30
_FLAGS = {"true": 1.0, "false": 0.0, "down": 1.0, "up": 0.0, "yes": 1.0, "no": 0.0}
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:[.,]\d{3})+")


def sheets_of(source: Source, separators: str = "\t;|, ", top_only: bool = False) -> list["Sheet"]:
    """At least one; more only in a workbook. With `top_only`, rows below `Sheet.top` may be left unread."""
    if is_workbook(source.data):
        sheets = workbook_lines(source.data, _TOP_LINES if top_only else None)
        return [Sheet(lines, "\t", title) for title, lines in sheets.items()] or [Sheet([], "\t")]
    lines = [] if source.markup else source.lines
    return [Sheet(lines, _separator(lines[:_TOP_LINES], separators))]


class Sheet:
    def __init__(self, lines: list[str], separator: str, title: str = "") -> None:
        self.lines, self.separator, self.title = lines, separator, title
        self.top = [cells for _, cells in islice(self.rows(), _TOP_LINES)]

    def rows(self, start: int = 0) -> Iterator[tuple[int, list[str]]]:
        """Each row from the `start`-th line on, with its line number counted from 1."""
        reader = _reader(self.lines[start:], self.separator)
        line = start
        try:
            for cells in reader:
                yield line + 1, [cell.strip().replace("\n", " ") for cell in cells]
                # A quoted cell can span lines. Empty rows stand in for those, to keep rows and lines in step.
                yield from ((spanned + 1, []) for spanned in range(line + 1, start + reader.line_num))
                line = start + reader.line_num
        except csv.Error as error:
            raise ReadError("a quotation mark is never closed", line + 1) from error

    def is_empty(self, start: int, column: int) -> bool:
        return not any(any(cells[column : column + 1]) for _, cells in self.rows(start))

    def numbers(self, start: int, columns: list[int]) -> Floats:
        """Those columns from the `start`-th line on, shape (rows, columns), with either decimal mark."""
        body = self.lines[start:]
        if not any(map(str.strip, body)):
            raise ReadError("it has a header but no points", start)
        try:
            separator = self.separator.strip(" ") or None
            values = np.loadtxt(body, delimiter=separator, ndmin=2, comments=None)
            if np.isfinite(values).all() and values.shape[1] <= len(self.top[max(start - 1, 0)]):
                return values[:, columns]
        except (ValueError, IndexError):
            pass
        return self._untidy_numbers(start, columns)

    def _untidy_numbers(self, start: int, columns: list[int]) -> Floats:
        """Cell by cell: slower, but it passes over empty rows and comments, and can name a bad line."""
        width, last = len(self.top[max(start - 1, 0)]), max(columns)
        values: list[float] = []
        comma: tuple[int, str] | None = None
        point_groups, comma_is_decimal = False, self.separator == ";"
        for line, cells in self.rows(start):
            if is_blank(cells) or not any(cells[column] for column in columns if column < len(cells)):
                continue
            if len(cells) <= last or (start and any(cells[width:])):
                raise ReadError(f"it has {len(cells)} values where the header has {width}", line)
            for column in columns:
                cell = cells[column]
                point_groups |= "." in cell and _MAYBE_THOUSANDS.fullmatch(cell) is not None
                if "," in cell:
                    comma = comma or (line, cell)
                    comma_is_decimal |= not _MAYBE_THOUSANDS.fullmatch(cell)
                    cell = cell.replace(",", ".") if cell.count(",") == 1 and "." not in cell else cell
                values.append(_FLAGS[cell.lower()] if cell.lower() in _FLAGS else to_number(cell, line))
        if comma and (point_groups or not comma_is_decimal):
            cause = f"the comma in “{comma[1]}” could mark decimals or thousands"
            raise ReadError(f"{cause}; save the table with one decimal mark and no thousands marks", comma[0])
        if not values:
            raise ReadError("it has a header but no points", start)
        return np.reshape(values, (-1, len(columns)))


def is_blank(cells: list[str]) -> bool:
    """An empty row or a comment; not a spreadsheet's #N/A."""
    return not any(cells) or cells[0].startswith(("# ", "```")) or cells[0] == "#"


def _reader(lines: list[str], separator: str) -> "Reader":
    if separator == " ":
        lines = [line.strip() for line in lines]
    return csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str], candidates: str) -> str:
    """The one that splits the most lines into the same number of cells; the earlier one on a tie."""
    lines = [line for line in lines if not line.startswith("#")]
    text = "".join(lines)
    present = [candidate for candidate in candidates if candidate in text]

    def agreement(separator: str) -> int:
        widths = Counter(len(next(_reader([line], separator), [])) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    return max(present, key=agreement) if len(present) > 1 else "".join(present) or ","
