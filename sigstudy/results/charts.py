"""A chart as the browser draws it. Pages show one with `{% chart ... %}`."""

import html
import math
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict

import numpy as np

from sigstudy.results.tables import csv_text

# Okabe and Ito's colours, which stay distinct with every common kind of colour blindness.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, GREY = "#1c2733", "#8a94a0"
PALETTE = [BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK]


Plotly = dict[str, Any]  # a trace, a layout or a part of one, as plotly.js defines them


class Chart(TypedDict):
    name: str
    title: str
    caption: str
    height: int
    data: list[Plotly]
    layout: Plotly
    csv: str


def make_chart(
    name: str,
    title: str,
    traces: list[Plotly],
    layout: Plotly,
    *,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    caption: str = "",
    height: int = 340,
) -> Chart:
    """Plain JSON, so that it can be cached.

    `traces` and `layout` are Plotly's, and users' text in them goes through `plain`. A point whose
    `customdata` is a path is a link. `name` names the downloads, and `columns` and `rows` are the data
    that downloads with the chart.
    """
    return Chart(
        name=name,
        title=title,
        caption=caption,
        height=height,
        data=jsonable(traces),
        layout=jsonable(layout),
        csv=csv_text(columns, rows),
    )


def plain(text: object) -> str:
    """Text that Plotly shows as it is: not as markup, nor as a hover template."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def jsonable(value: Any) -> Any:
    """NumPy and pandas values as Python's, with None for what is not finite."""
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [jsonable(item) for item in value]
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiub" and np.isfinite(value).all():
        return value.tolist()
    if hasattr(value, "tolist"):
        return jsonable(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
