"""What the verification charts have in common."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.signature import Floats
from sigstudy.results.charts import BLUE, GREY, INK, VERMILION, Plotly


class Style(NamedTuple):
    label: str
    colour: str
    symbol: str


KIND_STYLES = {
    "genuine": Style("Genuine", BLUE, "circle-open"),
    "skilled": Style("Skilled forgeries", VERMILION, "x-thin-open"),
    "random": Style("Random forgeries", GREY, "cross-thin-open"),
}
SCORE_AXIS = {"title": {"text": "Score (higher is more likely genuine)"}, "zeroline": False}
THRESHOLD_LINE = {"type": "line", "line": {"color": INK, "width": 1.2, "dash": "dash"}}
PAPER_AXES = {"xaxis": {"visible": False}, "yaxis": {"visible": False, "scaleanchor": "x"}}


def translucent(colour: str, opacity: float = 0.2) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def with_lifts(values: Floats, pen_stroke: NDArray[np.int64]) -> Floats:
    """A gap at each pen lift, so that a line does not cross it."""
    return np.insert(values.round(3), np.flatnonzero(np.diff(pen_stroke)) + 1, np.nan)


def segments(x: Floats, y: Floats, starts: NDArray[np.int64]) -> dict[str, Floats]:
    """The coordinates of one line trace that joins each of `starts` to the point after it."""
    gaps = np.full(len(starts), np.nan)
    return {
        name: np.column_stack([v[starts], v[starts + 1], gaps]).ravel().round(3)
        for name, v in (("x", x), ("y", y))
    }


def intervals(values: Floats, low: Floats, high: Floats, colour: str) -> Plotly:
    """Error bars."""
    return {
        "array": high - values,
        "arrayminus": values - low,
        "color": translucent(colour, 0.55),
        "thickness": 1,
        "width": 3,
    }
