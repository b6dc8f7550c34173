"""The paper's Figure 2, age as a number, and estimated against true age. A point is one subject."""

import numpy as np
import pandas as pd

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
from ageing.methods.statistics.inference import NEGLIGIBLE
from ageing.methods.statistics.options import MIN_PER_GROUP
from ageing.results import Results
from sigstudy.results.charts import BLUE, GREY, INK, VERMILION, Chart, Plotly, make_chart, plain


def group_distributions(results: Results, key: str) -> Chart:
    from scipy.stats import gaussian_kde  # slow to import, and fitting need not wait for it

    subjects = results.tables["age_group_subjects"][["subject", "group", key]].dropna().sort_values(key)
    groups = results.options.groups
    grid = _grid(subjects[key].to_numpy())
    traces, drawn = [], []
    for index, group in enumerate(groups):
        members = subjects[subjects.group == group.label]
        colour, symbol, dash = group_style(index)
        name = f"{group.label} years (n = {len(members)})"
        has_curve = len(members) >= MIN_PER_GROUP and members[key].std() > NEGLIGIBLE
        if has_curve:
            curve = line(
                grid, gaussian_kde(members[key].to_numpy())(grid), name, color=colour, dash=dash, width=2
            )
            traces.append(curve | {"fill": "tozeroy", "fillcolor": f"{colour}1f"})
        shown = members.iloc[evenly(len(members), MOST_POINTS // len(groups))]
        rug = _subject_points(results, shown, shown[key], [-index] * len(shown), color=colour, symbol=symbol)
        hover = "%{text}<br>%{x:.3g}<extra></extra>"
        traces.append(
            rug | {"yaxis": "y2", "name": name, "showlegend": not has_curve, "hovertemplate": hover}
        )
        drawn.append(shown)

    label, rug_height = PARAMETERS[key].label, min(0.08 * len(groups), 0.4)
    warning = results.warning("group")
    y = {"domain": [rug_height + 0.02, 1], "rangemode": "tozero"}
    layout = axes(results.with_unit(label, key), "Density", warning, x={"anchor": "y2"}, y=y)
    layout["yaxis2"] = {"domain": [0, rug_height], "range": [0.3 - len(groups), 0.5], "visible": False}
    return _chart(
        f"age-groups-{key}", f"{label} by age group", traces, layout, pd.concat(drawn), len(subjects)
    )


def _grid(values: np.ndarray) -> np.ndarray:
    """A little wider than the values, but not across zero if they all lie on one side of it."""
    if not len(values):
        return values
    low, high = values.min(), values.max()
    pad = 0.2 * (high - low)
    return np.linspace(max(low - pad, 0) if low >= 0 else low - pad, high + pad, 80)


def age_scatter(results: Results, key: str) -> Chart:
    subjects = results.tables["age_subjects"][["subject", "age", key]].dropna().sort_values("age")
    shown = subjects.iloc[evenly(len(subjects), MOST_POINTS)]
    traces = [_subject_points(results, shown, shown.age, shown[key], color=BLUE)]
    (test,) = results.tests("age_trends", key)
    if not test["note"]:
        ends = subjects.age.to_numpy()[[0, -1]]
        fitted = subjects[key].mean() + test["estimate"] * (ends - subjects.age.mean()) / 10
        style = {"color": VERMILION} if test["finding"] else {"color": INK, "dash": "dash"}
        traces.append(line(ends, fitted, **style, width=2))
    label, warning = PARAMETERS[key].label, results.warning("age")
    layout = axes(
        f"Age (years), n = {len(subjects)}", results.with_unit(label, key), warning, y={"zeroline": False}
    )
    return _chart(f"age-trend-{key}", f"{label} against age", traces, layout, shown, len(subjects))


def estimated_ages(results: Results) -> Chart:
    subjects = results.tables["age_subjects"][["subject", "age", "estimated_age", "guessed_age"]].sort_values(
        "age"
    )
    shown = subjects.iloc[evenly(len(subjects), 3 * MOST_POINTS)]
    ends, mean = subjects.age.to_numpy()[[0, -1]], subjects.age.mean()
    traces = [
        line(ends, ends, "Perfect", color=GREY, width=1.5),
        line(ends, [mean, mean], "Guessing the mean", color=INK, width=1.5, dash="dash"),
        _subject_points(results, shown, shown.age, shown.estimated_age, color=BLUE, size=7),
    ]
    warning = results.warning("age")
    layout = axes(f"True age (years), n = {len(subjects)}", "Estimated age (years)", warning)
    title = "Age estimated from other subjects"
    return _chart("age-estimation", title, traces, layout, shown, len(subjects), height=320)


def _subject_points(
    results: Results, subjects: pd.DataFrame, x: pd.Series, y: pd.Series, **marker: object
) -> Plotly:
    links = [results.subject_links[code] for code in subjects.subject]
    return linked_points(x, y, map(plain, subjects.subject), links, **marker)


def _chart(
    name: str,
    title: str,
    traces: list[Plotly],
    layout: Plotly,
    shown: pd.DataFrame,
    total: int,
    height: int = HEIGHT,
) -> Chart:
    caption = f"Points: {len(shown)} of {total:,} subjects; the export has all." if len(shown) < total else ""
    rows = shown.to_numpy().tolist()
    return make_chart(
        name, title, traces, layout, columns=list(shown), rows=rows, caption=caption, height=height
    )
