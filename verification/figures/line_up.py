"""The questioned signature and its references as inline SVG, which prints as it is and needs no script."""

from collections import defaultdict
from collections.abc import Hashable
from math import floor, log10
from typing import NamedTuple

import numpy as np

from verification.decisions.comparing import Comparison, Range, Specimen
from verification.figures.thinning import thinned
from verification.methods.measures import Scale

_WIDTH = 2000  # of a frame, in its own coordinates
_MARGIN = 40
_TALLEST = 0.8  # a frame's height over its width
_REACH = 3  # a strip runs from the median over this to the median times this


class Drawing(NamedTuple):
    specimen: Specimen
    path: str  # one "M…h0" for each pen stroke
    times: str  # milliseconds, one for each point of the path


class LineUp(NamedTuple):
    """Signatures in frames of one size, and so at one scale."""

    drawings: list[Drawing]
    unit: str
    width: int
    height: int
    bar: str  # the length of the scale bar, in `unit`
    bar_percent: str  # of a frame's width

    @property
    def tall(self) -> bool:
        return self.height > self.width / 3


class Strip(NamedTuple):
    """Places in percent of its length, on a logarithmic axis with the references' median in the middle."""

    references: list[float]
    low: float
    span: float
    questioned: float


def line_ups(comparison: Comparison) -> list[LineUp]:
    """One for each scale of length, starting with the questioned signature's."""
    groups = defaultdict[Hashable, list[Specimen]](list)
    for specimen in comparison.specimens:
        groups[specimen.key(Scale.LENGTH)].append(specimen)
    return [_line_up(group) for group in groups.values()]


def strip(measured: Range) -> Strip | None:
    if measured.ratio is None:
        return None
    ratios = np.array([measured.value, *measured.references]) / measured.middle
    places = 50 + 50 * np.log(ratios.clip(1 / _REACH, _REACH)) / np.log(_REACH)
    own, *others = places.round(1).tolist()
    return Strip(sorted(set(others)), min(others), round(max(others) - min(others), 1), own)


def _line_up(specimens: list[Specimen]) -> LineUp:
    tallest = max(each.pen.height for each in specimens)
    across = max(tallest / _TALLEST, *(each.pen.width for each in specimens)) or 1
    zoom = (_WIDTH - 2 * _MARGIN) / across
    height = round(tallest * zoom) + 2 * _MARGIN
    decade = 10.0 ** floor(log10(across / 3))
    bar = max(step * decade for step in (1, 2, 5) if step == 1 or step * decade <= across / 3)
    drawings = [_drawing(each, zoom, height) for each in specimens]
    return LineUp(
        drawings, specimens[0].unit, _WIDTH, height, f"{bar:,g}", f"{100 * bar * zoom / _WIDTH:.2f}"
    )


def _drawing(specimen: Specimen, zoom: float, height: int) -> Drawing:
    pen = specimen.pen
    kept = thinned(pen)
    x = _WIDTH / 2 + (pen.x[kept] - pen.x.min() - pen.width / 2) * zoom
    y = height / 2 - (pen.y[kept] - pen.y.min() - pen.height / 2) * zoom
    points = np.rint(np.column_stack([x, y])).astype(int)
    strokes = np.split(points, np.flatnonzero(np.diff(pen.pen_stroke[kept])) + 1)
    # "h0" gives a one-point pen stroke a length, so that it shows as a dot.
    path = "".join(f"M{_listed(stroke.ravel().tolist())}h0" for stroke in strokes)
    return Drawing(specimen, path, _listed(np.rint(1000 * pen.time[kept]).astype(int).tolist()))


def _listed(numbers: list[int]) -> str:
    return " ".join(map(str, numbers))
