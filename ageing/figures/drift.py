"""The paper's Figure 1: each session's difference from baseline."""

import math

import numpy as np
import pandas as pd

from ageing.figures.parts import (
    HEIGHT,
    MOST_POINTS,
    MOST_SESSIONS,
    above_plot,
    axes,
    error_bars,
    evenly,
    line,
    linked_points,
    rounded,
    session_ticks,
)
from ageing.methods.parameters import PARAMETERS
from ageing.results import Results
from ageing.wording import Test, format_number
from sigstudy.results.charts import BLUE, GREY, INK, VERMILION, Chart, Plotly, make_chart, plain

_BOX = ["lowerfence", "q1", "median", "q3", "upperfence"]
_BOX_WIDTH = 0.44
_KEY = f' mean with 95% CI   <span style="color:{VERMILION}">◆</span> finding'
_GOLDEN = (math.sqrt(5) - 1) / 2


def change_boxplot(results: Results, key: str) -> Chart:
    tests, changes = results.tests("drift", key), results.tables["changes"]
    place = {test["session"]: x for x, test in enumerate(tests)}
    points = pd.DataFrame({"subject": changes.subject, "session": changes.session, "change": changes[key]})
    points = points.dropna().assign(x=lambda table: table.session.map(place))
    boxes = pd.DataFrame(
        [
            (session, len(change), *_box(change.to_numpy()))
            for session, change in points.groupby("session", sort=False).change
        ],
        columns=["session", "n", *_BOX],
    ).set_index("session")

    caption, data = "", points[["subject", "session", "change"]]
    if len(points) > MOST_POINTS:
        fences = boxes.loc[points.session]
        outliers = points[~points.change.between(fences.lowerfence.to_numpy(), fences.upperfence.to_numpy())]
        points = outliers.sort_values("change").iloc[evenly(len(outliers), MOST_POINTS // 2)]
        caption = (
            f"Points: {len(points)} beyond the whiskers. The export’s changes.csv has all {len(data):,}."
        )
        data = boxes.reset_index()

    # Multiples of the golden ratio spread the points evenly, and the same way every time.
    jitter = (points.groupby("session").cumcount() * _GOLDEN + 0.5) % 1 - 0.5
    texts = [
        plain(f"{subject}, session {session}")
        for subject, session in zip(points.subject, points.session, strict=True)
    ]
    links = [results.session_links[visit] for visit in zip(points.subject, points.session, strict=True)]
    dots = linked_points(
        points.x + 0.8 * _BOX_WIDTH * jitter, points.change, texts, links, color=BLUE, size=5
    )
    if len(tests) > MOST_SESSIONS:
        traces = [dots, *_mean_lines(tests)]
    else:
        traces = [_box_trace(boxes, place), dots, _means(tests, finding=False), _means(tests, finding=True)]
    label = PARAMETERS[key].label
    return make_chart(
        f"drift-{key}",
        f"{label}: change from session {results.analysis.baseline}",
        traces,
        _layout(results, key, place),
        columns=list(data),
        rows=data.to_numpy().tolist(),
        caption=caption,
        height=HEIGHT + 30 * bool(results.warning("time")),
    )


def _box(values: np.ndarray) -> list[float]:
    """Tukey's box: quartiles, and whiskers to the last values within 1.5 interquartile ranges."""
    q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75])
    inside = values[np.abs(values - (q1 + q3) / 2) <= 2 * (q3 - q1)]
    return [inside.min(initial=q1), q1, median, q3, inside.max(initial=q3)]


def _box_trace(boxes: pd.DataFrame, place: dict[str, int]) -> Plotly:
    return {
        "type": "box",
        "x": [place[session] for session in boxes.index],
        **{name: rounded(boxes[name]) for name in _BOX},
        "width": _BOX_WIDTH,
        "line": {"color": BLUE, "width": 1.2},
        "fillcolor": "rgba(0,114,178,0.1)",
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _means(tests: list[Test], finding: bool) -> Plotly:
    shown = {x: test for x, test in enumerate(tests) if test["finding"] == finding}
    estimates = [test["estimate"] for test in shown.values()]
    lows, highs = [test["ci_low"] for test in shown.values()], [test["ci_high"] for test in shown.values()]
    colour = VERMILION if finding else INK
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [x + 0.33 for x in shown],
        "y": rounded(estimates),
        "error_y": error_bars(estimates, lows, highs, colour),
        "marker": {
            "symbol": "diamond" if finding else "circle-open",
            "size": 9 if finding else 6,
            "color": colour,
        },
        "hovertemplate": "Mean change %{y:.3g}<extra></extra>",
        "showlegend": False,
    }


def _mean_lines(tests: list[Test]) -> list[Plotly]:
    places = range(len(tests))
    ends = [line(places, (t[end] for t in tests), color=GREY, width=1) for end in ("ci_low", "ci_high")]
    mean = line(places, (test["estimate"] for test in tests), color=INK, width=1.2)
    findings: Plotly = _means(tests, finding=True) | {"error_y": {"visible": False}}
    findings["marker"]["size"] = 5
    return [*ends, mean, findings]


def _layout(results: Results, key: str, place: dict[str, int]) -> Plotly:
    attendance = results.tables["attendance"]
    months = dict(zip(attendance.session, attendance.months, strict=True))
    tests, ticks = results.tests("drift", key), []
    same_n = len({test["n"] for test in tests}) == 1
    for test in tests:
        when = months[test["session"]]
        timing = "" if math.isnan(when) else f"<br>{format_number(when, 1 if when < 1.5 else 10)} mo"
        ticks.append(plain(test["session"]) + timing + ("" if same_n else f"<br>n={test['n']}"))
    margin = max(0.5, 1.6 - len(place) / 2)  # keeps a lone box from filling the chart
    if len(place) > MOST_SESSIONS:
        margin = len(place) / 25  # room for the last label
    x = session_ticks(list(place.values()), ticks) | {"showgrid": False, "tickfont": {"size": 11}}
    x["range"] = [-margin, len(place) - 0.95 + margin]
    warning = results.warning("time")
    x_title = "Session and months since the first" if attendance.months.notna().any() else "Session"
    x_title += f", n = {tests[0]['n']}" if same_n else ""
    layout = axes(x_title, results.with_unit("Change", key), warning, x=x)
    layout["margin"] |= {"r": 12, "t": 45 if warning else 20, "b": 67 if same_n else 81}
    mark = "—" if len(tests) > MOST_SESSIONS else "○"
    layout["annotations"].append(above_plot(mark + _KEY) | {"yshift": 24 if warning else 0})
    shading = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
    confounded = sorted({place[c["session"]] for c in results.confounds("time") if c["session"] in place})
    layout["shapes"] = [shading | {"x0": x - 0.5, "x1": x + 0.5, "fillcolor": "#fdf6e6"} for x in confounded]
    return layout
