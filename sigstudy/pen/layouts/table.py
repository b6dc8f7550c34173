"""CSV, TSV and xlsx tables: named columns in any order, or columns that a user has mapped."""

from dataclasses import replace

from sigstudy.pen import task_column
from sigstudy.pen.channels import samples_of
from sigstudy.pen.errors import ReadError
from sigstudy.pen.headings import columns_named, is_numeric_row, is_units_row
from sigstudy.pen.layouts import Layout
from sigstudy.pen.mapping import (
    Headings,
    headings_key,
    missed_column,
    told_or_ask,
    told_places,
    with_told_units,
)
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
    columns = replace(with_told_units(columns, options), length_unit=columns.length_unit or "mm" * synthetic)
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


def _find_columns(sheet: Sheet, options: ReadOptions) -> tuple[int, Columns]:
    """The index of the first line under the header, and what the columns hold."""
    for row, cells in enumerate(sheet.top):
        if is_numeric_row(cells):
            break
        headings = _trimmed(cells)
        if options.columns and (columns := options.columns.get(headings_key(headings))):
            return row + 1, columns
        told = told_places(headings, options.headings)
        if columns := columns_named(tuple(cells), told):
            below = sheet.top[row + 1] if row + 1 < len(sheet.top) else []
            if len(below) == len(cells) and is_units_row(below):
                merged = tuple(
                    f"{cell} ({unit.strip('()[]')})" for cell, unit in zip(cells, below, strict=True)
                )
                return row + 2, columns_named(merged, told) or columns
            if told or not (doubt := _missed_column(sheet, row + 1, headings, columns)):
                return row + 1, columns
            return row + 1, _mapped(sheet, row + 1, headings, options, doubt)
    else:
        raise ReadError("it is in no known layout, and holds no table of pen positions or of subjects")
    above = next((_trimmed(each) for each in reversed(sheet.top[:row]) if any(each)), ())
    width = len(_trimmed(cells))
    headings = above if len(above) == width else tuple(f"column {i + 1}" for i in range(width))
    return row, _mapped(sheet, row, headings, options, "no header names its x and y columns")


def _mapped(sheet: Sheet, start: int, headings: Headings, options: ReadOptions, doubt: str) -> Columns:
    return told_or_ask(headings, options, doubt, sheet.top[start : start + 5], max(start, 1))


def _missed_column(sheet: Sheet, start: int, headings: Headings, columns: Columns) -> str:
    return missed_column(headings, columns, lambda index: sheet.numbers(start, [index])[:, 0])


def _trimmed(cells: list[str]) -> tuple[str, ...]:
    return tuple(cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)])


LAYOUT = Layout("table", "Table", matches, read, last_resort=True, split=task_column.split)
