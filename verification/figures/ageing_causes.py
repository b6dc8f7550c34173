"""What lies behind a template's ageing: the curves by gap, the components, and the drift of the measures."""

from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from sigstudy.results.charts import BLUE, Chart, make_chart, plain
from verification.figures.rates import DET_HOVER, det_layout, probit
from verification.figures.style import intervals
from verification.methods.components import COMPONENTS
from verification.methods.template_ages import Step
from verification.wording import percent, since_enrolment

_MOST_GAPS = 6
_SHADES = ["#9ecae1", "#6baed6", "#3a8fc8", "#0b69b0", "#08458a", "#061f4d"]  # later is darker
_DASHES = ("solid", "dash", "dot")

Rows = list[dict[str, Any]]


def gaps_chart(rows: Rows, fixed: list[Step], basis: str) -> Chart:
    curves = {since: list(own) for since, own in groupby(rows, itemgetter("sessions_since_enrolment"))}
    steps = [step for step in fixed if step.step in curves]
    shown = [
        steps[place] for place in np.unique(np.linspace(0, len(steps) - 1, _MOST_GAPS).round().astype(int))
    ]
    shades = [
        _SHADES[place] for place in np.linspace(len(_SHADES) - 1, 0, len(shown)).round().astype(int)[::-1]
    ]
    traces, data = [], []
    for place, (step, colour) in enumerate(zip(shown, shades, strict=True)):
        points = np.array(
            [(100 * row["fmr"], 100 * row["fnmr"], row["threshold"]) for row in curves[step.step]]
        ).round(4)
        traces.append(
            {
                "name": f"{since_enrolment(step)}: {percent(step.eer)}",
                "mode": "lines",
                "x": probit(points[:, 0]).round(3),
                "y": probit(points[:, 1]).round(3),
                "line": {"color": colour, "width": 2, "dash": _DASHES[place % len(_DASHES)]},
                "customdata": points,
                "hovertemplate": DET_HOVER,
            }
        )
        data += [(step.step, step.days, *point) for point in points.tolist()]
    sample = " These gaps are an even sample." * (len(shown) < len(steps))
    return make_chart(
        "template-ageing-det",
        f"DET curves by time since enrolment, {rows[0]['forgeries']} forgeries",
        traces,
        det_layout(100 * max(step.eer or 0 for step in shown)) | {"showlegend": True},
        columns=["sessions_since", "median_days", "fmr_percent", "fnmr_percent", "threshold"],
        rows=data,
        caption=f"{basis} Fixed template. The legend gives each equal error rate.{sample}",
    )


def components_chart(rows: Rows, basis: str) -> Chart:
    values, low, high = (
        np.array([row[name] for row in rows], float) for name in ("estimate", "ci_low", "ci_high")
    )
    labels = [COMPONENTS[name].label if (name := row["component"]) in COMPONENTS else name for row in rows]
    points = {"mode": "markers", "x": values, "y": labels, "marker": {"color": BLUE, "size": 8}}
    return make_chart(
        "template-ageing-components",
        "The least and the most stable components",
        [
            points
            | {"error_x": intervals(values, low, high, BLUE), "hovertemplate": "%{x:.3f}<extra></extra>"}
        ],
        {
            "xaxis": {"title": {"text": "Change in its part of the genuine score"}, "rangemode": "tozero"},
            "yaxis": {"type": "category", "autorange": "reversed"},
        },
        columns=list(rows[0]),
        rows=[list(row.values()) for row in rows],
        caption=f"{basis} From each subject’s first tested session to their last; "
        "the largest fall is at the top. Bars are 95% intervals.",
    )


def drift_chart(test: dict[str, Any], changes: Rows, label: str) -> Chart:
    """For one row of `template_ageing_drift`."""
    own = [row for row in changes if row["parameter"] == test["parameter"]]
    points = {
        "mode": "markers",
        "x": [row["change"] for row in own],
        "y": [row["score_change"] for row in own],
        "hovertext": [plain(row["subject"]) for row in own],
        "marker": {"color": BLUE, "size": 7, "opacity": 0.75},
        "hovertemplate": "%{hovertext}: %{x:.3g}, score %{y:.2f}<extra></extra>",
    }
    return make_chart(
        "template-ageing-drift",
        f"Change in score against change in {label}",
        [points],
        {
            "xaxis": {"title": {"text": f"Change in {plain(label)}"}},
            "yaxis": {"title": {"text": "Change in mean genuine score"}},
        },
        columns=["subject", "change", "score_change"],
        rows=[(row["subject"], row["change"], row["score_change"]) for row in own],
        caption=f"A point for each of {len(own):,} subjects. "
        "This measure has the closest relation of those in the table.",
    )
