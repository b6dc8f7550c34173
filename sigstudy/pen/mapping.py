"""Which column is which, where a file's own names don't settle it: what a user has said, or a question."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from sigstudy.pen.errors import UnknownColumns
from sigstudy.pen.headings import columns_named, plain
from sigstudy.pen.options import Columns, ReadOptions
from sigstudy.pen.signature import Floats

Headings = tuple[str, ...]


def headings_key(headings: Headings) -> str:
    """What `ReadOptions.columns` knows a table by."""
    return "|".join(map(plain, headings))


def told_places(
    headings: Headings, told: dict[str, str], by_number: bool = False
) -> tuple[tuple[str, int], ...]:
    """The column of each channel that a user has named; none unless this table has them all."""
    if not told:
        return ()
    places = {str(index + 1): index for index in range(len(headings) * by_number)}
    places |= {plain(heading): index for index, heading in enumerate(headings)}
    found = tuple((channel, places.get(plain(text), -1)) for channel, text in told.items())
    return () if any(index < 0 for _, index in found) else found


def told_or_ask(
    headings: Headings,
    options: ReadOptions,
    doubt: str,
    first_rows: Iterable[Sequence[str]],
    line: int | None,
) -> Columns:
    """Any table has a second column, so numbers count only for one that can't be read without them."""
    if columns := options.columns.get(headings_key(headings)):
        return columns
    told = told_places(headings, options.headings, by_number=True)
    if told and (columns := columns_named(headings, told)):
        return columns
    error = UnknownColumns(f"{doubt}; map its columns, or name them t, x, y and pressure", line)
    error.headings, error.first_rows = headings, tuple(tuple(cells[: len(headings)]) for cells in first_rows)
    raise error


def missed_column(
    headings: Headings, columns: Columns, numbers_in: Callable[[int], Floats], lifts_known: bool = False
) -> str:
    """Ignoring a clock or a pen state under an unknown heading would misread the file."""
    lacks_pen = columns.pen is None and columns.pressure is None and not lifts_known
    if columns.t is not None and not lacks_pen:
        return ""
    for index in set(range(len(headings))) - set(columns.places.values()):
        try:
            values = numbers_in(index)
        except (ValueError, TypeError, OverflowError):
            continue
        steps = np.diff(values)
        rises = steps.any() and np.count_nonzero(steps < 0) < 0.05 * len(steps)
        like_pen = values.min() == 0 and values.any() and not (steps > 0).all()
        if (columns.t is None and rises) or (lacks_pen and like_pen):
            return f"the column “{headings[index][:40]}” may be its clock or pen state"
    return ""


def with_told_units(columns: Columns, options: ReadOptions) -> Columns:
    return replace(
        columns,
        time_unit=columns.time_unit or options.time_unit,
        angle_unit=columns.angle_unit or options.angle_unit,
        pen_means=options.pen_means or columns.pen_means,
    )
