"""The pen strokes of a JSON document, whichever way it nests them."""

from itertools import chain
from typing import Any

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.headings import columns_named
from sigstudy.pen.options import Columns
from sigstudy.pen.samples import first_points
from sigstudy.pen.signature import Floats

_WRAPPERS = ("strokes", "points", "data", "drawing", "lines", "paths", "ink", "signature")
_SHAPES = "it is JSON, but holds no pen strokes whose points have x and y"


def channels_in(document: Any) -> tuple[dict[str, Floats], Columns]:
    """The values by channel, and what their names say. Several pen strokes give the channel "stroke"."""
    try:
        document = _unwrapped(document)
        is_one = isinstance(document, dict) or _is_point(document[0])
        strokes = [document] if is_one else [stroke for each in document if (stroke := _unwrapped(each))]
        lists, sizes = _by_key(strokes)
        if not (columns := columns_named(tuple(lists))):
            raise ReadError(_SHAPES)
        values = list(lists.values())
        found = {name: np.array(values[index], dtype=float) for name, index in columns.places.items()}
    except ReadError:
        raise
    except (LookupError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise ReadError(_SHAPES) from error
    if {each.shape for each in found.values()} != {(sum(sizes),)}:
        raise ReadError("its lists of values differ in length")
    for name, channel in found.items():
        if name not in ("x", "y", "t"):
            channel[np.isnan(channel)] = 0
        elif not np.isfinite(channel).all():
            raise ReadError(f"its {name} is missing at point {np.isfinite(channel).argmin() + 1}")
    if not is_one:
        found["stroke"] = first_points(sizes).cumsum(dtype=float)
    return found, columns


def _unwrapped(node: Any) -> Any:
    while isinstance(node, dict) and (key := next((k for k in _WRAPPERS if _is_filled(node.get(k))), None)):
        node = node[key]
    return [] if isinstance(node, dict) and node.get("points") == [] else node


def _is_filled(node: Any) -> bool:
    return isinstance(node, list | dict) and bool(node)


def _is_point(node: Any) -> bool:
    parts = node.values() if isinstance(node, dict) else node
    return bool(node) and not any(isinstance(part, list | dict) for part in parts)


def _by_key(strokes: list[Any]) -> tuple[dict[str, Any], list[int]]:
    """All points' values, and each pen stroke's number of points."""
    if isinstance(strokes[0], dict):  # of lists, as in jSignature
        keys = [key for key, values in strokes[0].items() if isinstance(values, list)][: limits.COLUMNS]
        if not (columns := columns_named(tuple(keys))):
            raise ReadError(_SHAPES)
        used = [keys[index] for index in columns.places.values()]
        lists = {key: [*chain.from_iterable(each[key] for each in strokes)] for key in used}
        return lists, [len(each[used[0]]) for each in strokes]
    if isinstance(strokes[0][0], dict):
        points = [*chain.from_iterable(strokes)]
        keys = list(points[0] | points[-1])[: limits.COLUMNS]
        columns = columns_named(tuple(keys))
        used = [keys[index] for index in columns.places.values()] if columns else []
        return {key: [point.get(key) for point in points] for key in used}, [*map(len, strokes)]
    if {len(part) for stroke in strokes for part in stroke} not in ({2}, {3}, {4}):
        strokes = [list(zip(*stroke, strict=True)) for stroke in strokes]  # a list for each channel
    sizes = [*map(len, strokes)]
    return _unnamed(np.array([*chain.from_iterable(strokes)], dtype=float).T, sizes), sizes


def _unnamed(rows: Floats, sizes: list[int]) -> dict[str, Floats]:
    """After x and y may come a time, which rises, and a pressure, which does not."""
    x, y, *others = rows
    within = ~first_points(sizes)[1:]
    found = {"x": x, "y": y}
    for values in others:
        steps = np.diff(values)[within]
        rises = steps.any() and np.count_nonzero(steps < 0) <= 0.02 * len(steps)
        name = "t" if rises else "pressure"
        if name in found or not (rises or len(others) == 2 or 0 <= values.min() <= values.max() <= 1):
            raise ReadError(
                "its points are not [x, y], [x, y, time] or [x, y, time, pressure]; name their values"
            )
        found[name] = values
    return found
