"""The paper's Figure 1: each session's difference from baseline."""

import math

import numpy as np
from numpy.typing import NDArray

from ageing.figures.parts import (
    GOLDEN,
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
from ageing.methods.statistics.distributions import BOX
from ageing.results import Results, Row
from ageing.wording import Test, format_number
from sigstudy.results.charts import BLUE, GREY, INK, VERMILION, Chart, Plotly, make_chart, plain

_PLOTLY_BOX = dict(zip(["lowerfence", "q1", "median", "q3", "upperfence"], BOX, strict=True))
_BOX_WIDTH = 0.44
_KEY = f' mean with 95% CI   <span style="color:{VERMILION}">◆</span> finding'


def change_boxplot(results: Results, key: str) -> Chart:
    tests, boxes = results.tests("drift", key), results.rows("change_quartiles", key)
    place = {test["session"]: x for x, test in enumerate(tests)}
    subject, session, x = results.changed_visits
    change = results.tables["changes"][key].to_numpy(float)
    shown = np.flatnonzero(~np.isnan(change))

    if len(shown) > MOST_POINTS:
        fences = np.zeros((2, len(place)))
        for box in boxes:
            fences[:, place[box["session"]]] = box["lower_whisker"], box["upper_whisker"]
        outliers = np.flatnonzero((change < fences[0, x]) | (change > fences[1, x]))
        outliers = outliers[change[outliers].argsort(kind="stable")][evenly(len(outliers), MOST_POINTS // 2)]
        caption = (
            f"Points: {len(outliers)} beyond the whiskers. The export’s changes.csv has all {len(shown):,}."
        )
        shown, columns = outliers, ["session", "n", *BOX]
        rows = [tuple(box[name] for name in columns) for box in boxes]
    else:
        caption, columns = "", ["subject", "session", "change"]
        rows = list(zip(subject[shown], session[shown], change[shown].tolist(), strict=True))

    visits = list(zip(subject[shown], session[shown], strict=True))
    texts = [plain(f"{code}, session {label}") for code, label in visits]
    links = [results.session_links[visit] for visit in visits]
    dots = linked_points(x[shown] + _jitter(x[shown]), change[shown], texts, links, color=BLUE, size=5)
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
        columns=columns,
        rows=rows,
        caption=caption,
        height=HEIGHT + 30 * bool(results.warning("time")),
    )


def _jitter(x: NDArray[np.intp]) -> NDArray[np.float64]:
    """Multiples of the golden ratio spread each box's points evenly, and the same way every time."""
    earlier = np.tril(x[:, None] == x, -1).sum(axis=1)
    return 0.8 * _BOX_WIDTH * ((earlier * GOLDEN + 0.5) % 1 - 0.5)


def _box_trace(boxes: list[Row], place: dict[str, int]) -> Plotly:
    return {
        "type": "box",
        "x": [place[box["session"]] for box in boxes],
        **{name: rounded(box[column] for box in boxes) for name, column in _PLOTLY_BOX.items()},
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
        "error_y": error_bars(estimates, lows, highs, colour) | {"visible": bool(np.isfinite(lows).any())},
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
    months = {row["session"]: row["months"] for row in results.rows("attendance")}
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
    x_title = "Session and months since the first" if np.isfinite([*months.values()]).any() else "Session"
    x_title += f", n = {tests[0]['n']}" if same_n else ""
    layout = axes(x_title, results.with_unit("Change", key), warning, x=x)
    layout["margin"] |= {"r": 12, "t": 45 if warning else 20, "b": 67 if same_n else 81}
    mark = "—" if len(tests) > MOST_SESSIONS else "○"
    legend = (
        mark
        + " adjusted" * bool(results.adjusted_for("time"))
        + (" mean" if all(test["note"] for test in tests) else _KEY)
    )
    layout["annotations"].append(above_plot(legend) | {"yshift": 24 if warning else 0})
    shading = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
    confounded = sorted({place[c["session"]] for c in results.confounds("time") if c["session"] in place})
    layout["shapes"] = [shading | {"x0": x - 0.5, "x1": x + 0.5, "fillcolor": "#fdf6e6"} for x in confounded]
    return layout
