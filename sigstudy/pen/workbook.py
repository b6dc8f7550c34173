"""An xlsx workbook as lines of tab-separated text, so that one reader serves both."""

import datetime
import io
import warnings
import zipfile
from itertools import islice
from typing import Any

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.source import too_many_points

_LARGEST_UNPACKED = 150 * limits.MB


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK") and b"xl/workbook" in data


def workbook_lines(data: bytes) -> dict[str, list[str]]:
    """By title, each sheet that is not empty."""
    import openpyxl

    sheets, room = {}, limits.POINTS_PER_FILE + 100
    try:
        _check_size(data)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which don't matter here
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                rows = islice(sheet.iter_rows(), room)
                lines = ["\t".join(map(_text, row[: limits.COLUMNS])) for row in rows]
                if len(lines) == room and lines[-1].strip():
                    raise too_many_points()
                if filled := sum(1 for line in lines if line.strip()):
                    sheets[sheet.title], room = lines, room - filled
    except ReadError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise ReadError("it is a damaged workbook; save it again as xlsx or CSV") from error
    return sheets


def _check_size(data: bytes) -> None:
    parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    unpacked = sum(part.file_size for part in parts)
    bounded = all(part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts)
    if not bounded or unpacked > min(_LARGEST_UNPACKED, limits.MB + 30 * len(data)):
        raise ReadError(f"this workbook expands to {unpacked / limits.MB:,.0f} MB; save the table as CSV")


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, int) and set(cell.number_format) == {"0"}:  # 7 shown as 007
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else " ".join(str(value).replace('"', "'").split())
