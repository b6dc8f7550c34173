"""CSV, TSV and xlsx tables: named columns in any order, or columns that a user has mapped."""

from dataclasses import replace

import numpy as np

from sigstudy.pen import task_column
from sigstudy.pen.channels import samples_of
from sigstudy.pen.errors import ReadError, UnknownColumns
from sigstudy.pen.headings import columns_named, is_numeric_row, is_units_row, plain
from sigstudy.pen.layouts import Layout
from sigstudy.pen.options import Columns, ReadOptions
from sigstudy.pen.samples import Samples
from sigstudy.pen.sheet import Sheet, sheets_of
from sigstudy.pen.source import Source, is_count
from sigstudy.pen.workbook import is_workbook


def matches(source: Source) -> bool:
    text = "" if source.markup else source.text.strip()
    return is_workbook(source.data) or (bool(text) and not is_count(text))


def read(source: Source) -> Samples:
    sheet, options = _signature_sheet(sheets_of(source)), source.options
    start, columns = _find_columns(sheet, options)
    used = columns.places
    first = sheet.top[start] if start < len(sheet.top) else []
    if "" in first or len(first) <= max(used.values()):  # a device without a sensor leaves its column empty
        used = {name: i for name, i in used.items() if name in ("x", "y") or not sheet.is_empty(start, i)}
    found = dict(zip(used, sheet.numbers(start, [*used.values()]).T, strict=True))

    synthetic = "".join(sheet.top[0]).lower().startswith("# synthetic")
    columns = replace(
        columns,
        length_unit=columns.length_unit or "mm" * synthetic,
        time_unit=columns.time_unit or options.time_unit,
        angle_unit=columns.angle_unit or options.angle_unit,
        pen_means=options.pen_means or columns.pen_means,
    )
    samples = samples_of(found, columns)
    samples.synthetic = synthetic
    return samples


def _signature_sheet(sheets: list[Sheet]) -> Sheet:
    if len(sheets) == 1:
        return sheets[0]
    named = [sheet for sheet in sheets if any(columns_named(tuple(cells)) for cells in sheet.top)]
    if len(named) > 1:
        raise ReadError(f"{len(named)} of its sheets hold signatures; save each as a file of its own")
    return named[0] if named else max(sheets, key=lambda sheet: len(sheet.lines))


def headings_key(headings: tuple[str, ...]) -> str:
    """What `ReadOptions.columns` knows a table by."""
    return "|".join(map(plain, headings))


def _find_columns(sheet: Sheet, options: ReadOptions) -> tuple[int, Columns]:
    """The index of the first line under the header, and what the columns hold."""
    for row, cells in enumerate(sheet.top):
        if is_numeric_row(cells):
            break
        headings = _trimmed(cells)
        if options.columns and (columns := options.columns.get(headings_key(headings))):
            return row + 1, columns
        told = _told_places(headings, options.headings, by_number=False)
        if columns := columns_named(tuple(cells), told):
            below = sheet.top[row + 1] if row + 1 < len(sheet.top) else []
            if len(below) == len(cells) and is_units_row(below):
                merged = tuple(
                    f"{cell} ({unit.strip('()[]')})" for cell, unit in zip(cells, below, strict=True)
                )
                return row + 2, columns_named(merged, told) or columns
            if told or not (doubt := _missed_column(sheet, row + 1, columns)):
                return row + 1, columns
            return row + 1, _numbered(sheet, row + 1, headings, options, doubt)
    else:
        raise ReadError("it is in no known layout, and holds no table of pen positions or of subjects")
    above = next((_trimmed(each) for each in reversed(sheet.top[:row]) if any(each)), ())
    width = len(_trimmed(cells))
    headings = above if len(above) == width else tuple(f"column {i + 1}" for i in range(width))
    if columns := options.columns.get(headings_key(headings)):
        return row, columns
    return row, _numbered(sheet, row, headings, options, "no header names its x and y columns")


def _told_places(
    headings: tuple[str, ...], told: dict[str, str], by_number: bool
) -> tuple[tuple[str, int], ...]:
    """The column of each channel that a user has named; none unless this table has them all."""
    if not told:
        return ()
    places = {str(index + 1): index for index in range(len(headings) * by_number)}
    places |= {plain(heading): index for index, heading in enumerate(headings)}
    found = tuple((channel, places.get(plain(text), -1)) for channel, text in told.items())
    return () if any(index < 0 for _, index in found) else found


def _numbered(
    sheet: Sheet, start: int, headings: tuple[str, ...], options: ReadOptions, doubt: str
) -> Columns:
    """Any table has a second column, so numbers count only for one that can't be read without them."""
    told = _told_places(headings, options.headings, by_number=True)
    if told and (columns := columns_named(headings, told)):
        return columns
    raise _unknown(sheet, start, headings, doubt)


def _missed_column(sheet: Sheet, start: int, columns: Columns) -> str:
    """Ignoring a clock or a pen state under an unknown heading would misread the file."""
    lacks_pen = columns.pen is None and columns.pressure is None
    if columns.t is not None and not lacks_pen:
        return ""
    headings = _trimmed(sheet.top[start - 1])
    for index in set(range(len(headings))) - set(columns.places.values()):
        try:
            values = sheet.numbers(start, [index])[:, 0]
        except ReadError:
            continue
        steps = np.diff(values)
        rises = steps.any() and np.count_nonzero(steps < 0) < 0.05 * len(steps)
        like_pen = values.min() == 0 and values.any() and not (steps > 0).all()
        if (columns.t is None and rises) or (lacks_pen and like_pen):
            return f"the column “{headings[index][:40]}” may be its clock or pen state"
    return ""


def _unknown(sheet: Sheet, start: int, headings: tuple[str, ...], cause: str) -> UnknownColumns:
    error = UnknownColumns(f"{cause}; map its columns, or name them t, x, y and pressure", max(start, 1))
    error.headings = headings
    error.first_rows = tuple(tuple(cells[: len(headings)]) for cells in sheet.top[start : start + 5])
    return error


def _trimmed(cells: list[str]) -> tuple[str, ...]:
    return tuple(cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)])


LAYOUT = Layout("table", "Table", matches, read, last_resort=True, split=task_column.split)
