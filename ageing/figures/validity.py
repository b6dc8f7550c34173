"""Charts for the question whether a change is really ageing."""

from collections.abc import Sequence

from ageing.figures.parts import HEIGHT, axes, error_bars, group_style, line, rounded
from ageing.methods.parameters import PARAMETERS
from ageing.results import Results
from sigstudy.results.charts import BLUE, VERMILION, Chart, make_chart

_REPEATS = {"signatures": "Single signatures", "sessions": "Session means (test–retest)"}


def reliability_chart(results: Results, families: Sequence[tuple[str, str, list[str]]]) -> Chart:
    """`families` gives each one's name, label and measures."""
    labels, place = [], {}
    for _, label, keys in families:
        labels.append(f"<b>{label}</b>")
        for key in keys:
            place[key] = len(labels)
            labels.append(PARAMETERS[key].label)
    table = results.tables["reliability"]
    table = table[table.parameter.isin(list(place))]
    traces = []
    for index, (between, name) in enumerate(_REPEATS.items()):
        rows = table[table.between == between]
        colour, symbol, _ = group_style(index)
        if rows.icc.notna().any():
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": f"{name}, n = {rows.n.max()}",
                    "x": rounded(rows.icc),
                    "y": [place[key] + 0.3 * index - 0.15 for key in rows.parameter],
                    "error_x": error_bars(rows.icc, rows.ci_low, rows.ci_high, colour) | {"width": 0},
                    "marker": {"color": colour, "symbol": symbol, "size": 7},
                    "hovertemplate": "%{x:.2f}<extra></extra>",
                    "showlegend": True,
                }
            )
    y = {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "range": [len(labels) - 0.4, -1.1],
        "zeroline": False,
        "ticks": "",
        "ticklabelstandoff": 6,
    }
    layout = axes("ICC(1) with 95% CI", "", x={"range": [min(0, table.icc.min() - 0.05), 1.01]}, y=y)
    rows = table.to_numpy().tolist()
    return make_chart(
        "reliability",
        "How well each parameter repeats",
        traces,
        layout,
        columns=list(table),
        rows=rows,
        height=120 + 26 * len(labels),
    )


def practice_chart(results: Results, key: str) -> Chart:
    points, columns = (
        results.rows("within_session_curve", key),
        ["position", "n", "estimate", "ci_low", "ci_high"],
    )
    position, _, estimate, low, high = ([point[name] for point in points] for name in columns)
    (test,) = results.tests("within_session", key)
    colour = VERMILION if test["finding"] else BLUE
    mean = {"mode": "lines+markers", "marker": {"size": 4}, "hoverinfo": "x+y"}
    traces = [
        line(position + position[::-1], high + low[::-1], width=0)
        | {"fill": "toself", "fillcolor": f"{colour}26"},
        line(position, estimate, color=colour, width=2) | mean,
    ]
    x = {"tick0": 1, "dtick": max(1, len(points) // 6), "showgrid": False}
    layout = axes(f"Order of signing, n = {test['n']}", results.with_unit("Deviation", key), x=x)
    return make_chart(
        f"within-session-{key}",
        f"{PARAMETERS[key].label} through a session, with its 95% CI",
        traces,
        layout,
        columns=columns,
        rows=([point[name] for name in columns] for point in points),
        height=HEIGHT,
    )
