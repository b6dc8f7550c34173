"""The paper's Figure 2, age as a number, and estimated against true age. A point is one subject."""

import math
from collections.abc import Iterable
from operator import itemgetter

import numpy as np

from ageing.figures.parts import (
    HEIGHT,
    MOST_POINTS,
    axes,
    evenly,
    group_style,
    line,
    linked_points,
)
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.distributions import density, grid_around
from ageing.results import Results
from sigstudy.results.charts import BLUE, GREY, INK, VERMILION, Chart, Plotly, make_chart, plain

Columns = dict[str, np.ndarray]  # of a table of subjects; pandas would take longer than the rest of a chart


def group_distributions(results: Results, key: str) -> Chart:
    subjects = _sorted_by(key, results, "age_group_subjects", ["subject", "group", key])
    groups, values = results.age_groups, subjects[key]
    traces, drawn = [], []
    for index, group in enumerate(groups):
        members = np.flatnonzero(subjects["group"] == group.label)
        colour, symbol, _ = group_style(index)
        name = f"{group.label} years (n = {len(members)})"
        curve = density(values[members], grid := grid_around(values)) if len(members) else None
        if curve is not None:
            traces.append(_curve(grid, curve, name, index))
        shown = members[evenly(len(members), MOST_POINTS // len(groups))]
        rug = _subject_points(
            results,
            subjects["subject"][shown],
            values[shown],
            [-index] * len(shown),
            color=colour,
            symbol=symbol,
        )
        hover = "%{text}<br>%{x:.3g}<extra></extra>"
        traces.append(
            rug | {"yaxis": "y2", "name": name, "showlegend": curve is None, "hovertemplate": hover}
        )
        drawn.append(shown)

    label, rug_height = PARAMETERS[key].label, min(0.08 * len(groups), 0.4)
    warning = results.warning("group")
    y = {"domain": [rug_height + 0.02, 1], "rangemode": "tozero"}
    layout = axes(results.with_unit(label, key), "Density", warning, x={"anchor": "y2"}, y=y)
    layout["yaxis2"] = {"domain": [0, rug_height], "range": [0.3 - len(groups), 0.5], "visible": False}
    sample = _rows(subjects, np.concatenate(drawn))
    return _chart(f"age-groups-{key}", f"{label} by age group", traces, layout, sample, len(values))


def pooled_distributions(results: Results, key: str) -> Chart | None:
    """As the paper drew it: over single signatures. None where no group has a density."""
    if not (points := results.rows("age_group_densities", key)):
        return None
    traces = []
    for index, group in enumerate(results.age_groups):
        if own := [point for point in points if point["group"] == group.label]:
            name = f"{group.label} years ({own[0]['signatures']:,})"
            traces.append(_curve([p["value"] for p in own], [p["density"] for p in own], name, index))
    label, columns = PARAMETERS[key].label, ["group", "signatures", "value", "density"]
    x_title = f"{results.with_unit(label, key)} of single signatures"
    return make_chart(
        f"age-groups-pooled-{key}",
        f"{label} by age group, pooled",
        traces,
        axes(x_title, "Density", results.warning("group"), y={"rangemode": "tozero"}),
        columns=columns,
        rows=map(itemgetter(*columns), points),
        height=HEIGHT,
    )


def _curve(x: Iterable[float], y: Iterable[float], name: str, group: int) -> Plotly:
    colour, _, dash = group_style(group)
    return line(x, y, name, color=colour, dash=dash, width=2) | {
        "fill": "tozeroy",
        "fillcolor": f"{colour}1f",
    }


def age_scatter(results: Results, key: str) -> Chart:
    subjects = _sorted_by("age", results, "age_subjects", ["subject", "age", key])
    ages = subjects["age"]
    shown = _rows(subjects, evenly(len(ages), MOST_POINTS))
    traces = [_subject_points(results, shown["subject"], shown["age"], shown[key], color=BLUE)]
    (test,) = results.tests("age_trends", key)
    if not math.isnan(test["estimate"]):
        ends = ages[[0, -1]]
        fitted = subjects[key].mean() + test["estimate"] * (ends - ages.mean()) / 10
        style = {"color": VERMILION} if test["finding"] else {"color": INK, "dash": "dash"}
        traces.append(line(ends, fitted, **style, width=2))
    label, warning = PARAMETERS[key].label, results.warning("age")
    layout = axes(
        f"Age (years), n = {len(ages)}", results.with_unit(label, key), warning, y={"zeroline": False}
    )
    return _chart(f"age-trend-{key}", f"{label} against age", traces, layout, shown, len(ages))


def estimated_ages(results: Results) -> Chart:
    subjects = _sorted_by("age", results, "age_subjects", ["subject", "age", "estimated_age", "guessed_age"])
    ages = subjects["age"]
    shown = _rows(subjects, evenly(len(ages), 3 * MOST_POINTS))
    ends, mean = ages[[0, -1]], ages.mean()
    traces = [
        line(ends, ends, "Perfect", color=GREY, width=1.5),
        line(ends, [mean, mean], "Guessing the mean", color=INK, width=1.5, dash="dash"),
        _subject_points(results, shown["subject"], shown["age"], shown["estimated_age"], color=BLUE, size=7),
    ]
    warning = results.warning("age")
    layout = axes(f"True age (years), n = {len(ages)}", "Estimated age (years)", warning)
    title = "Age estimated from other subjects"
    return _chart("age-estimation", title, traces, layout, shown, len(ages), height=320)


def _sorted_by(by: str, results: Results, table: str, names: list[str]) -> Columns:
    """The subjects who have a value in the last of these columns."""
    columns = {name: results.tables[table][name].to_numpy() for name in names}
    order = columns[by].argsort(kind="stable")
    return _rows(columns, order[~np.isnan(columns[names[-1]][order])])


def _rows(columns: Columns, rows: np.ndarray) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def _subject_points(
    results: Results, codes: np.ndarray, x: Iterable[float], y: Iterable[float], **marker: object
) -> Plotly:
    return linked_points(x, y, map(plain, codes), [results.subject_links[code] for code in codes], **marker)


def _chart(
    name: str,
    title: str,
    traces: list[Plotly],
    layout: Plotly,
    shown: Columns,
    total: int,
    height: int = HEIGHT,
) -> Chart:
    rows = list(zip(*(values.tolist() for values in shown.values()), strict=True))
    caption = f"Points: {len(rows)} of {total:,} subjects; the export has all." if len(rows) < total else ""
    return make_chart(
        name, title, traces, layout, columns=list(shown), rows=rows, caption=caption, height=height
    )
