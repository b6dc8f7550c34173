"""CSV, TSV and xlsx tables: named columns in any order, or columns that a user has mapped."""

import numpy as np

from sigstudy.pen import task_column
from sigstudy.pen.clock import seconds_per_tick
from sigstudy.pen.errors import ReadError, UnknownColumns
from sigstudy.pen.headings import columns_named, is_numeric_row, is_units_row, plain
from sigstudy.pen.layouts import Layout, svc2004
from sigstudy.pen.options import DEGREES, MILLIMETRES, SECONDS, Columns
from sigstudy.pen.samples import Samples, in_degrees
from sigstudy.pen.sheet import Sheet, sheets_of
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import Source, is_count
from sigstudy.pen.workbook import is_workbook

_CHANNELS = ("x", "y", "t", "pressure", "pen", "azimuth", "altitude")


def matches(source: Source) -> bool:
    return is_workbook(source.data) or (bool(source.text.strip()) and not is_count(source.text.strip()))


def read(source: Source) -> Samples:
    sheet = _signature_sheet(sheets_of(source))
    start, columns = _find_columns(sheet, source.options.columns)
    used = {name: index for name in _CHANNELS if (index := getattr(columns, name)) is not None}
    first = sheet.top[start] if start < len(sheet.top) else []
    if "" in first or len(first) <= max(used.values()):  # a device without a sensor leaves its column empty
        used = {name: i for name, i in used.items() if name in ("x", "y") or not sheet.is_empty(start, i)}
    found = dict(zip(used, sheet.numbers(start, [*used.values()]).T, strict=True))

    synthetic = "".join(sheet.top[0]).lower().startswith("# synthetic")
    unit = columns.length_unit or ("mm" if synthetic else "device")
    scale = MILLIMETRES.get(unit, 1.0)
    samples = Samples(found["x"] * scale, found["y"] * scale, pressure=found.get("pressure"), fixed_rate=None)
    samples.unit = "mm" if unit in MILLIMETRES else unit
    samples.y_down, samples.synthetic = columns.y_down, synthetic
    samples.t = _seconds(found.get("t"), columns.time_unit)
    _set_pen_state(samples, found.get("pen"), columns.pen_means)
    if "azimuth" in found and "altitude" in found:
        angles, factor = (found["azimuth"], found["altitude"]), DEGREES.get(columns.angle_unit)
        samples.azimuth, samples.altitude = np.multiply(angles, factor) if factor else in_degrees(*angles)
    return samples


def _signature_sheet(sheets: list[Sheet]) -> Sheet:
    if len(sheets) == 1:
        return sheets[0]
    named = [sheet for sheet in sheets if any(columns_named(tuple(cells)) for cells in sheet.top)]
    if len(named) > 1:
        raise ReadError(f"{len(named)} of its sheets hold signatures; save each as a file of its own")
    return named[0] if named else max(sheets, key=lambda sheet: len(sheet.lines))


def _seconds(t: Floats | None, unit: str) -> Floats | None:
    if t is None or len(t) < 2 or not np.ptp(t):
        return None
    if unit:
        return t * SECONDS[unit]
    is_row_number = t[1] - t[0] == 1 and (np.diff(t) == 1).all()
    return None if is_row_number else t * seconds_per_tick(t)


def _set_pen_state(samples: Samples, pen: Floats | None, meaning: str) -> None:
    """From a pen column, else from pressure; if neither ever shows a lift, gaps in time will."""
    pressed = None if samples.pressure is None or not samples.pressure.any() else samples.pressure > 0
    if pen is None:
        samples.ink = pressed
    elif meaning == "stroke":
        samples.ink, samples.starts = pressed, np.diff(pen, prepend=np.nan) != 0
    elif meaning == "start" or (meaning == "down" and _marks_starts(pen, pressed)):
        samples.starts = pen == 0
    elif pen.any() or meaning == "up":
        samples.ink = (pen != 0) == (meaning == "down")
    else:
        samples.ink = pressed
    # A file that records its lifts may also pause with the pen down.
    if samples.starts is None and samples.ink is not None:
        lifts = np.count_nonzero(samples.ink[:-1] & ~samples.ink[1:]) - (not samples.ink[-1])
        samples.starts = np.zeros_like(samples.ink) if lifts > 0 else None


def _marks_starts(pen: Floats, pressed: np.ndarray | None) -> bool:
    """A table converted from SVC2004 keeps its button, whose 0 is ink."""
    return svc2004.marks_starts(pen) and pressed is not None and bool(pressed[pen == 0].all())


def headings_key(headings: tuple[str, ...]) -> str:
    """What `ReadOptions.columns` knows a table by."""
    return "|".join(map(plain, headings))


def _find_columns(sheet: Sheet, mapped: dict[str, Columns]) -> tuple[int, Columns]:
    """The index of the first line under the header, and what the columns hold."""
    for row, cells in enumerate(sheet.top):
        if is_numeric_row(cells):
            break
        if mapped and (columns := mapped.get(headings_key(_trimmed(cells)))):
            return row + 1, columns
        if columns := columns_named(tuple(cells)):
            below = sheet.top[row + 1] if row + 1 < len(sheet.top) else []
            if len(below) == len(cells) and is_units_row(below):
                merged = tuple(
                    f"{cell} ({unit.strip('()[]')})" for cell, unit in zip(cells, below, strict=True)
                )
                return row + 2, columns_named(merged) or columns
            _check_nothing_missed(sheet, row + 1, columns)
            return row + 1, columns
    else:
        raise ReadError("it is in no known layout, and holds no table of pen positions")
    above = next((_trimmed(each) for each in reversed(sheet.top[:row]) if any(each)), ())
    width = len(_trimmed(cells))
    headings = above if len(above) == width else tuple(f"column {i + 1}" for i in range(width))
    if columns := mapped.get(headings_key(headings)):
        return row, columns
    raise _unknown(sheet, row, headings, "no header names its x and y columns")


def _check_nothing_missed(sheet: Sheet, start: int, columns: Columns) -> None:
    """Ignoring a clock or a pen state under an unknown heading would misread the file."""
    lacks_pen = columns.pen is None and columns.pressure is None
    if columns.t is not None and not lacks_pen:
        return
    headings = _trimmed(sheet.top[start - 1])
    for index in set(range(len(headings))) - {getattr(columns, name) for name in _CHANNELS}:
        try:
            values = sheet.numbers(start, [index])[:, 0]
        except ReadError:
            continue
        steps = np.diff(values)
        rises = steps.any() and np.count_nonzero(steps < 0) < 0.05 * len(steps)
        like_pen = values.min() == 0 and values.any() and not (steps > 0).all()
        if (columns.t is None and rises) or (lacks_pen and like_pen):
            cause = f"the column “{headings[index][:40]}” may be its clock or pen state"
            raise _unknown(sheet, start, headings, cause)


def _unknown(sheet: Sheet, start: int, headings: tuple[str, ...], cause: str) -> UnknownColumns:
    error = UnknownColumns(f"{cause}; map its columns, or name them t, x, y and pressure", max(start, 1))
    error.headings = headings
    error.first_rows = tuple(tuple(cells[: len(headings)]) for cells in sheet.top[start : start + 5])
    return error


def _trimmed(cells: list[str]) -> tuple[str, ...]:
    return tuple(cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)])


LAYOUT = Layout("table", "Table", matches, read, last_resort=True, split=task_column.split)
