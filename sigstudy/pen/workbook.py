"""An xlsx workbook as lines of tab-separated text, so that one reader serves both."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from typing import Any

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.variables import MOST_COLUMNS

# People format whole columns and sheets, and openpyxl would build every cell up to the last formatted one.
_EMPTY_ROW = rb"<row r=[^<>]*+>(?:(?<=/>)|(?:<c [^<>]*+>(?<=/>))*</row>)"
_FAR_EMPTY_CELL = rb'<c r="[A-Z]{3}[^<>]*+>(?<=/>)'
_EMPTINESS = re.compile(_EMPTY_ROW + b"|" + _FAR_EMPTY_CELL)
_HEADER_ROWS = 100
_CELLS_IN_A_GAP = 10  # a row that the file skips takes about as long to pass


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK") and b"xl/workbook" in data


def workbook_lines(data: bytes, top: int | None = None) -> dict[str, list[str]]:
    """By title, each sheet that is neither empty nor hidden, down to its last value or to row `top`."""
    import openpyxl

    sheets, room = {}, _Room()
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which don't matter here
            book = openpyxl.load_workbook(_trimmed(data), read_only=True, data_only=True, keep_links=False)
            for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                sheet.reset_dimensions()
                if lines := room.lines(sheet.iter_rows(max_row=top), sheet.title):
                    sheets[sheet.title] = lines
    except ReadError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise ReadError("it is a damaged workbook; save it again as xlsx or CSV") from error
    return sheets


def hidden_sheets(data: bytes) -> int:
    """Of a workbook that `workbook_lines` has read."""
    book = zipfile.ZipFile(io.BytesIO(data))
    outline = b"".join(book.read(part) for part in book.infolist() if part.filename == "xl/workbook.xml")
    return len(re.findall(rb"""\sstate=["'](?:hidden|veryHidden)""", outline))


class _Room:
    """What is left of the limits, which all sheets share."""

    def __init__(self) -> None:
        self.rows, self.cells = limits.POINTS_PER_FILE + _HEADER_ROWS, limits.WORKBOOK_CELLS
        self.text = limits.BYTES_PER_FILE

    def lines(self, rows: Iterable[Sequence[Any]], title: str) -> list[str]:
        lines: list[str] = []
        for number, row in enumerate(rows, 1):
            self.cells -= len(row) or _CELLS_IN_A_GAP
            if self.cells < 0:
                raise _past_limit("spans too many cells, most of them empty")
            if row and (line := "\t".join(map(_text, row[: MOST_COLUMNS + 1]))).strip():
                self.text -= len(line)  # every cell can share one long text
                if self.text < 0:
                    raise _past_limit(f"holds more than {limits.BYTES_PER_FILE // limits.MB} MB of text")
                if number > self.rows:
                    place = f"row {number:,} of sheet “{title[:40]}”"
                    raise _past_limit(f"has more than {limits.POINTS_PER_FILE:,} rows, counted to {place}")
                lines += [""] * (number - len(lines) - 1) + [line]
        self.rows -= len(lines)
        return lines


def _trimmed(data: bytes) -> io.BytesIO:
    """The same workbook without its empty rows."""
    whole, trimmed = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    _check_size(whole, len(data))
    tags_left = 100_000 + 3 * len(data)  # each takes time, and a table has under two a packed byte
    with zipfile.ZipFile(trimmed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in dict.fromkeys(whole.namelist()):
            with whole.open(name) as part, copy.open(name, "w") as written:
                while chunk := part.read(limits.MB):
                    kept = _EMPTINESS.sub(b"", chunk) if "worksheets/" in name else chunk
                    written.write(kept)
                    tags_left -= kept.count(b"<")
                    if tags_left < 0:
                        raise _past_limit("repeats itself more than any table does")
    return trimmed


def _check_size(book: zipfile.ZipFile, packed: int) -> None:
    parts = book.infolist()
    unpacked = sum(part.file_size for part in parts)
    bounded = all(part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts)
    if not bounded or unpacked > min(limits.WORKBOOK_BYTES, limits.MB + 30 * packed):
        raise _past_limit(f"expands to {unpacked / limits.MB:,.0f} MB")
    if len(parts) > limits.WORKBOOK_PARTS:
        raise _past_limit(f"has more than {limits.WORKBOOK_PARTS:,} sheets and other parts")
    # openpyxl makes a costly object of each element of these.
    outline = b"".join(book.read(part) for part in parts if re.search(r"xl/(workbook|styles)", part.filename))
    if outline.count(b"<") > limits.WORKBOOK_STYLE_TAGS:
        raise _past_limit("holds too many styles or names")
    if outline.count(b"sheetId=") > len(parts):
        raise ValueError("sheets share a part")


def _past_limit(cause: str) -> ReadError:
    return ReadError(f"this workbook {cause}; copy the table to a new workbook, or save it as CSV")


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, int) and set(cell.number_format) == {"0"}:  # 7 shown as 007
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else " ".join(str(value).replace('"', "'").split())
