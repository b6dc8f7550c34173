"""The pen strokes of a JSON document, whichever way it nests them."""

from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.clock import period_of
from sigstudy.pen.errors import ReadError
from sigstudy.pen.headings import columns_named
from sigstudy.pen.mapping import (
    Headings,
    headings_key,
    missed_column,
    told_or_ask,
    told_places,
    with_told_units,
)
from sigstudy.pen.options import Columns, ReadOptions
from sigstudy.pen.samples import first_points
from sigstudy.pen.signature import Floats
from sigstudy.pen.stroke_times import in_sequence

_WRAPPERS = ("strokes", "points", "data", "drawing", "lines", "paths", "ink", "signature")
_SHAPES = "it is JSON, but holds no pen strokes whose points have x and y"


class _Points(NamedTuple):
    """Of all pen strokes, as one table."""

    headings: Headings
    column: Callable[[int], list[Any]]
    sizes: list[int]  # of the pen strokes
    named: bool = True

    def numbers(self, index: int) -> Floats:
        return np.array(self.column(index), dtype=float)


def channels_in(document: Any, options: ReadOptions) -> tuple[dict[str, Floats], Columns]:
    """The values by channel, and what their names say. Several pen strokes give the channel "stroke"."""
    try:
        document = _unwrapped(document)
        is_one = isinstance(document, dict) or _is_point(document[0])
        points = _as_table([document] if is_one else [one for each in document if (one := _unwrapped(each))])
        columns = _find_columns(points, options, lifts_known=not is_one)
        found = {name: points.numbers(index) for name, index in columns.places.items()}
    except ReadError:
        raise
    except (LookupError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise ReadError(_SHAPES) from error
    if len({each.shape for each in found.values()}) > 1 or found["x"].shape != (sum(points.sizes),):
        raise ReadError("its lists of values differ in length")
    for name, channel in found.items():
        if name not in ("x", "y", "t"):
            channel[np.isnan(channel)] = 0
        elif not np.isfinite(channel).all():
            raise ReadError(f"its {name} is missing at point {np.isfinite(channel).argmin() + 1}")
    if not is_one:
        starts = first_points(points.sizes)
        found["stroke"] = starts.cumsum(dtype=float)
        if "t" in found and found["t"].any() and not found["t"][starts].any():  # a clock for each pen stroke
            clocks = np.split(found["t"], np.flatnonzero(starts)[1:])
            found["t"] = in_sequence(clocks, [0] * len(clocks), period_of(np.diff(found["t"])))
    return found, with_told_units(columns, options)


def _unwrapped(node: Any) -> Any:
    while isinstance(node, dict) and (key := next((k for k in _WRAPPERS if _is_filled(node.get(k))), None)):
        node = node[key]
    return [] if isinstance(node, dict) and node.get("points") == [] else node


def _is_filled(node: Any) -> bool:
    return isinstance(node, list | dict) and bool(node)


def _is_point(node: Any) -> bool:
    parts = node.values() if isinstance(node, dict) else node
    return bool(node) and not any(isinstance(part, list | dict) for part in parts)


def _as_table(strokes: list[Any]) -> _Points:
    if isinstance(strokes[0], dict):  # of lists, as in jSignature
        keys = tuple(key for key, values in strokes[0].items() if isinstance(values, list))[: limits.COLUMNS]
        sizes = [max(len(each.get(key) or ()) for key in keys) for each in strokes]
        return _Points(
            keys, lambda i: [*chain.from_iterable(each.get(keys[i], ()) for each in strokes)], sizes
        )
    if isinstance(strokes[0][0], dict):
        points = [*chain.from_iterable(strokes)]
        keys = tuple(points[0] | points[-1])[: limits.COLUMNS]
        return _Points(keys, lambda i: [point.get(keys[i]) for point in points], [*map(len, strokes)])
    widths = {len(part) for stroke in strokes for part in stroke}
    if len(widths) > 1 or len(strokes[0]) < max(widths) > 4:
        strokes = [list(zip(*stroke, strict=True)) for stroke in strokes]  # a list for each channel
    rows = np.array([*chain.from_iterable(strokes)], dtype=float).T[: limits.COLUMNS]
    headings = tuple(f"value {number}" for number in range(1, len(rows) + 1))
    return _Points(headings, lambda i: rows[i].tolist(), [*map(len, strokes)], named=False)


def _find_columns(points: _Points, options: ReadOptions, lifts_known: bool) -> Columns:
    headings = points.headings
    if options.columns and (columns := options.columns.get(headings_key(headings))):
        return columns
    if points.named:
        told = told_places(headings, options.headings)
        columns, doubt = columns_named(headings, told, on_a_screen=True), "no key names its x and y"
        if columns and (told or not (doubt := missed_column(headings, columns, points.numbers, lifts_known))):
            return columns
    elif columns := _usual_order(points):
        return columns
    else:
        doubt = "its points are not [x, y], [x, y, time] or [x, y, time, pressure]"
    cells = [points.column(index)[:5] for index in range(len(headings))]
    if sum(points.sizes) < 5 or sum(isinstance(each[0], int | float) for each in cells if each) < 2:
        raise ReadError(_SHAPES)
    first_rows = zip(*([str(cell)[:20] for cell in each] for each in cells), strict=False)
    return told_or_ask(headings, options, doubt, first_rows, None)


def _usual_order(points: _Points) -> Columns | None:
    """After x and y may come a time, which rises, and a pressure or a pen state, which does not."""
    within, others = ~first_points(points.sizes)[1:], range(2, len(points.headings))
    found: dict[str, Any] = {"x": 0, "y": 1}
    for index in others:
        values = points.numbers(index)
        steps = np.diff(values)[within]
        if np.isin(values, (0, 1)).all():
            name = "pen"
        elif np.count_nonzero(steps < 0) <= 0.02 * len(steps) and np.ptp(values):
            name = "t" if np.count_nonzero(steps) > 0.1 * len(steps) else ""  # or a pen stroke's number
        else:
            name = "pressure" if len(others) == 2 or 0 <= values.min() <= values.max() <= 1 else ""
        if not name or name in found:
            return None
        found[name] = index
    return Columns(**found) if len(points.headings) > 1 else None
