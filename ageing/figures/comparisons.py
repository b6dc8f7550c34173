"""A measure against a variable: boxes for its groups, or a scatter for a number."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from ageing.figures.parts import (
    GOLDEN,
    HEIGHT,
    MOST_POINTS,
    axes,
    evenly,
    group_style,
    line,
    linked_points,
    rounded,
)
from ageing.results import Results
from ageing.wording import Test
from sigstudy.results.charts import BLUE, INK, VERMILION, Chart, Plotly, make_chart, plain


class Picture(NamedTuple):
    name: str
    title: str
    x_title: str
    y_title: str
    warning: str
    points: pd.DataFrame  # subject, x and y, with no gaps


def group_boxes(results: Results, picture: Picture, levels: list[str]) -> Chart:
    traces, ticks, drawn = [], [], []
    for place, level in enumerate(levels):
        own = picture.points[picture.points.x == level].sort_values("y")
        colour, symbol, _ = group_style(place)
        ticks.append(f"{plain(level)}<br>n={own.subject.nunique()}")
        if len(own):
            drawn.append(shown := own.iloc[evenly(len(own), MOST_POINTS // len(levels))])
            x = place + 0.4 * (np.arange(len(shown)) * GOLDEN % 1 - 0.5)
            traces += [
                _box(place, own.y.to_numpy(), colour),
                _dots(results, shown, x, color=colour, symbol=symbol),
            ]
    x_axis = {"tickvals": list(range(len(levels))), "ticktext": ticks, "showgrid": False}
    layout = axes(plain(picture.x_title), picture.y_title, picture.warning, x=x_axis, y={"zeroline": False})
    layout["xaxis"]["range"], layout["margin"]["b"] = [-0.7, len(levels) - 0.3], 68
    return _chart(picture, traces, layout, pd.concat(drawn) if drawn else picture.points)


def scatter(results: Results, picture: Picture, test: Test) -> Chart:
    """The line has the tested slope, and goes through the means."""
    points = picture.points.sort_values("x")
    shown = points.iloc[evenly(len(points), MOST_POINTS)]
    traces = [_dots(results, shown, shown.x, color=BLUE)]
    if len(points) and not math.isnan(test["estimate"]):
        ends = points.x.to_numpy()[[0, -1]]
        style = {"color": VERMILION} if test["finding"] else {"color": INK, "dash": "dash"}
        traces.append(
            line(ends, points.y.mean() + test["estimate"] * (ends - points.x.mean()), **style, width=2)
        )
    x_title = f"{plain(picture.x_title)}, n = {points.subject.nunique()}"
    return _chart(
        picture, traces, axes(x_title, picture.y_title, picture.warning, y={"zeroline": False}), shown
    )


def _box(place: int, values: np.ndarray, colour: str) -> Plotly:
    q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75])
    inside = np.append(values[np.abs(values - (q1 + q3) / 2) <= 2 * (q3 - q1)], [q1, q3])
    marks = {"lowerfence": inside.min(), "q1": q1, "median": median, "q3": q3, "upperfence": inside.max()}
    look = {"width": 0.5, "line": {"color": colour, "width": 1.2}, "fillcolor": f"{colour}1a"}
    box = {"type": "box", "x": [place], "hoverinfo": "skip", "showlegend": False}
    return box | look | {name: rounded([value]) for name, value in marks.items()}


def _dots(results: Results, points: pd.DataFrame, x: np.ndarray | pd.Series, **marker: object) -> Plotly:
    links = [results.subject_links[code] for code in points.subject]
    return linked_points(x, points.y, map(plain, points.subject), links, **marker)


def _chart(picture: Picture, traces: list[Plotly], layout: Plotly, shown: pd.DataFrame) -> Chart:
    total, layout["margin"]["t"] = len(picture.points), 40 if picture.warning else 18
    return make_chart(
        picture.name,
        picture.title,
        traces,
        layout,
        columns=["subject", picture.x_title, picture.y_title],
        rows=shown[["subject", "x", "y"]].itertuples(index=False, name=None),
        caption=f"Points: {len(shown)} of {total:,}; the export has all." if len(shown) < total else "",
        height=HEIGHT + 22 * bool(picture.warning),
    )
