"""Takes apart a table of pen positions that has a `task` column."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.clock import seconds_per_tick, steps_of
from sigstudy.pen.errors import ReadError
from sigstudy.pen.headings import columns_named, is_numeric_row, is_units_row, plain
from sigstudy.pen.options import SECONDS, Columns
from sigstudy.pen.parts import Part, check_count
from sigstudy.pen.sheet import Sheet, is_blank, sheets_of
from sigstudy.pen.source import Source, too_many_points
from sigstudy.pen.tasks import tidy_task
from sigstudy.pen.workbook import is_workbook

_TASK = re.compile("task(?:name|id|no|number|type)?")
_REPEAT = re.compile("(?:trial|rep|repeat|repetition|attempt|recording)(?:id|no|number)?")
_OWNER = re.compile("(?:subject|participant|writer|user|signer|patient|session|visit)(?:id|code|no|number)?")
_NO_TASK = {"", "na", "nan", "null", "none"}
_UNNAMED = "unnamed"  # rows between tasks, say, which must not pass for a signature


def split(source: Source) -> list[Part]:
    """A recording ends where the task or the trial changes, or the clock starts again."""
    if not is_workbook(source.data) and b"task" not in source.data[:8000].replace(b"\0", b"").lower():
        return []
    if not any(_header(sheet) is not None for sheet in sheets_of(source, top_only=True)):
        return []
    sheets = sheets_of(source)
    found = [(sheet, row) for sheet in sheets if (row := _header(sheet)) is not None]
    with_pens = [sheet for sheet in sheets if any(columns_named(tuple(cells)) for cells in sheet.top)]
    if len(with_pens) > 1:  # which the reader refuses
        return []
    return next((_parts(sheet, row) for sheet, row in found if with_pens in ([], [sheet])), [])


def _header(sheet: Sheet) -> int | None:
    for row, cells in enumerate(sheet.top):
        if is_numeric_row(cells):
            break
        if len(cells) > 2 and _places(cells, _TASK):
            below = sheet.top[row + 1 : row + 3]
            if columns_named(tuple(cells)) or any(map(is_numeric_row, below)):
                return row
    return None


def _places(headings: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [i for i, text in enumerate(headings[: limits.COLUMNS]) if pattern.fullmatch(plain(text[:100]))]


def _parts(sheet: Sheet, header: int) -> list[Part]:
    headings, start = sheet.top[header], header + 1
    if start < len(sheet.top) and len(sheet.top[start]) == len(headings) and is_units_row(sheet.top[start]):
        start += 1
    marks = [line for line in sheet.lines[: min(header, 1)] if "# synthetic" in line[:20].lower()]
    head = marks + sheet.lines[header:start]
    columns = columns_named(tuple(headings))
    lines, keys, times = _scan(sheet, start, headings, columns)
    if not any(task for task, *_ in keys):
        return []
    starts = {row for row in range(len(keys)) if not row or keys[row] != keys[row - 1]}
    check_count(len(starts))
    if columns and columns.t is not None:
        starts |= _restarts(np.array(times), columns.time_unit)
        check_count(len(starts))
    ends = [*lines, len(sheet.lines)]
    parts = []
    for first, last in pairwise([*sorted(starts), len(lines)]):
        text = "\n".join([*head, *sheet.lines[ends[first] : ends[last]], ""])
        parts.append(Part(_task(keys[first][0]), text.encode(), ends[first] - len(head)))
    return parts


def _scan(
    sheet: Sheet, start: int, headings: list[str], columns: Columns | None
) -> tuple[list[int], list[tuple[str, ...]], list[float]]:
    """Each point's index among the lines, its task and trial, and its time."""
    own, owners = _places(headings, _TASK)[:1] + _places(headings, _REPEAT), _places(headings, _OWNER)
    names = [place for place in _places(headings, _TASK) if plain(headings[place]) in ("task", "taskname")]
    own[0] = (names or own)[0]
    lines, keys, times, firsts = [], [], [], dict[int, str]()
    key = ("",) * len(own)
    for line, cells in sheet.rows(start):
        if is_blank(cells):
            continue
        cells += [""] * (len(headings) - len(cells))
        for place in owners:
            if cells[place] and firsts.setdefault(place, cells[place]) != cells[place]:
                cause = f"its column “{headings[place][:40]}” changes"
                raise ReadError(f"{cause}; save a file for each subject and session", line)
        # An empty cell continues the one above, since some loggers write a label only where it changes.
        now = tuple(_label(cells[place]) or above for place, above in zip(own, key, strict=True))
        key = key if now == key else now
        lines.append(line - 1)
        keys.append(key)
        times.append(_number(cells[columns.t]) if columns and columns.t is not None else np.nan)
        if len(lines) > limits.POINTS_PER_FILE:
            raise too_many_points()
    return lines, keys, times


def _number(cell: str) -> float:
    with suppress(ValueError):
        return float(cell.replace(",", "."))
    return np.nan


def _restarts(times: np.ndarray, unit: str) -> set[int]:
    """The rows before which the clock runs back further than a recording's may."""
    rows = np.flatnonzero(np.isfinite(times))  # the reader names a cell that is no number
    steps = np.diff(times[rows])
    if not (steps > 1e-7).any():
        return set()
    seconds, found = times[rows] * (SECONDS.get(unit) or seconds_per_tick(times[rows])), set()
    for step in np.flatnonzero(steps < 0).tolist():
        try:
            steps_of(seconds[step : step + 2])
        except ReadError:
            found.add(int(rows[step + 1]))
    return found


@lru_cache(maxsize=256)
def _label(cell: str) -> str:
    """One spelling, so that a slip in one row does not cut a recording in two."""
    return tidy_task(re.sub(r"^([0-9]+)[.,]0+$", r"\1", cell.strip()))


def _task(label: str) -> str:
    return _UNNAMED if plain(label) in _NO_TASK else label
