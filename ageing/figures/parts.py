"""Pieces that the ageing charts share."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sigstudy.results.charts import PALETTE, Plotly

HEIGHT = 270  # three rows to a printed page
# More marks than this in each of a page's charts would make the browser slow.
MOST_POINTS = 300
# Past this many sessions, boxes and labels for each would run together.
MOST_SESSIONS = 24
GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread dots evenly across a box
_TICKS = 7
_SYMBOLS = ("circle", "diamond", "square", "triangle-up")
_DASHES = ("solid", "dash", "dot", "dashdot")


def rounded(values: Iterable[float]) -> list[float]:
    """Five digits are more than a chart shows, and a third of the bytes."""
    return [float(f"{value:.5g}") for value in values]


def evenly(count: int, most: int) -> NDArray[np.intp]:
    """At most `most` indices into `count` items, evenly spread and with both ends."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def session_ticks(places: list[int], labels: list[str]) -> Plotly:
    """Part of an axis: every session, or a few of a long series."""
    shown = evenly(len(places), _TICKS if len(places) > MOST_SESSIONS else MOST_SESSIONS)
    return {"tickvals": [places[index] for index in shown], "ticktext": [labels[index] for index in shown]}


def linked_points(
    x: Iterable[float], y: Iterable[float], texts: Iterable[str], links: Iterable[str], **marker: Any
) -> Plotly:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": rounded(x),
        "y": rounded(y),
        "text": list(texts),
        "customdata": list(links),
        "marker": {"size": 6, "opacity": 0.6, **marker},
        "hovertemplate": "%{text}<br>%{y:.3g}<extra></extra>",
        "showlegend": False,
    }


def line(x: Iterable[float], y: Iterable[float], name: str = "", **style: Any) -> Plotly:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": rounded(x),
        "y": rounded(y),
        "name": name,
        "showlegend": bool(name),
        "line": style,
        "hoverinfo": "skip",
    }


def error_bars(
    estimates: Iterable[float], lows: Iterable[float], highs: Iterable[float], colour: str
) -> Plotly:
    estimate, low, high = (np.array(list(values), dtype=float) for values in (estimates, lows, highs))
    bars = {"array": rounded(high - estimate), "arrayminus": rounded(estimate - low)}
    return {"type": "data", **bars, "color": colour, "thickness": 1.5, "width": 3}


def group_style(index: int) -> tuple[str, str, str]:
    """A colour, a symbol and a dash, so that groups differ in black-and-white print as well."""
    return PALETTE[index % len(PALETTE)], _SYMBOLS[index % len(_SYMBOLS)], _DASHES[index % len(_DASHES)]


def axes(
    x_title: str, y_title: str, warning: str = "", x: Plotly | None = None, y: Plotly | None = None
) -> Plotly:
    """A layout. The warning is part of the chart, so that it stays with a downloaded figure."""
    layout: Plotly = {
        "xaxis": {"title": {"text": x_title}, "zeroline": False, **(x or {})},
        "yaxis": {"title": {"text": y_title}, **(y or {})},
        # Wide enough for usual labels, because Plotly draws a chart again if it has to widen them.
        "margin": {"l": 74, "r": 22, "t": 66 if warning else 43, "b": 54},
        "annotations": [],
    }
    if warning:
        look = {"bgcolor": "#fdf2d8", "font": {"size": 11, "color": "#744b00"}, "xshift": -70, "yshift": 5}
        layout["annotations"].append(above_plot(warning) | look)
        layout["legend"] = {"y": 1.15}
    return layout


def above_plot(text: str) -> Plotly:
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "xanchor": "left", "yanchor": "bottom"}
    return {"text": text, "showarrow": False, **place}
