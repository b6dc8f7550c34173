"""For whom a matcher fails, and what its scores are worth as evidence."""

from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from sigstudy.results.charts import BLUE, GREY, VERMILION, Chart, Plotly, make_chart, plain
from verification.figures.style import KIND_STYLES, THRESHOLD_LINE, intervals

_RATES = {
    "fnmr": ("Genuine rejected (FNMR)", BLUE, "circle"),
    "fmr": ("Forgeries accepted (FMR)", VERMILION, "square"),
}


def groups_chart(rows: list[dict[str, Any]], label: str, basis: str) -> Chart:
    """`rows` are one variable's."""
    traces = []
    for shift, (rate, (name, colour, symbol)) in zip((-0.12, 0.12), _RATES.items(), strict=True):
        values, low, high = (
            100 * np.array([row[rate + end] for row in rows], float) for end in ("", "_ci_low", "_ci_high")
        )
        traces.append(
            {
                "name": name,
                "mode": "markers",
                "x": values,
                "y": np.arange(len(rows)) + shift,
                "error_x": intervals(values, low, high, colour),
                "marker": {"color": colour, "symbol": symbol, "size": 8},
                "hovertemplate": "%{x:.1f}%",
            }
        )
    levels = [f"{plain(row['level'][:30])} (n = {row['n_subjects']})" for row in rows]
    axes = {
        "xaxis": {"title": {"text": "Errors at the common threshold (%)"}, "rangemode": "tozero"},
        "yaxis": {
            "tickvals": range(len(rows)),
            "ticktext": levels,
            "range": [len(rows) - 0.5, -0.5],
            "zeroline": False,
            "showgrid": False,
        },
    }
    return make_chart(
        "errors-by-group",
        f"Errors by {label}",
        traces,
        axes | {"showlegend": True},
        columns=list(rows[0]),
        rows=[list(row.values()) for row in rows],
        caption=f"{basis} Bars are 95% intervals, and n counts subjects.",
        height=150 + 45 * len(rows),
    )


def tippett_charts(rows: list[dict[str, Any]], basis: str) -> list[Chart]:
    """One for each kind of forgery."""
    return [_tippett(kind, list(own), basis) for kind, own in groupby(rows, itemgetter("forgeries"))]


def _tippett(kind: str, rows: list[dict[str, Any]], basis: str) -> Chart:
    columns = ["log10_lr", "genuine_at_least", "forged_at_least"]
    x, *shares = np.array([itemgetter(*columns)(row) for row in rows]).T
    traces: list[Plotly] = [
        {
            "name": style.label,
            "mode": "lines",
            "x": np.r_[x[0] - 0.2, x, x[-1] + 0.2].round(3),
            "y": np.r_[100, 100 * share, 0].round(2),
            "line": {"color": style.colour if name == "genuine" else VERMILION, "width": 2, "dash": dash},
            "hovertemplate": "%{y:.1f}% reach %{x:.2f}",
        }
        for name, share, dash in zip(("genuine", kind), shares, ("solid", "dash"), strict=True)
        for style in [KIND_STYLES[name]]
    ]
    neutral = THRESHOLD_LINE | {
        "x0": 0,
        "x1": 0,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": GREY, "width": 1},
    }
    return make_chart(
        f"tippett-{kind}",
        f"Tippett plot, {kind} forgeries",
        traces,
        {
            "xaxis": {"title": {"text": "log₁₀ likelihood ratio"}, "zeroline": False},
            "yaxis": {"title": {"text": "Signatures with at least that ratio (%)"}, "range": [-2, 102]},
            "shapes": [neutral],
            "showlegend": True,
        },
        columns=columns,
        rows=[itemgetter(*columns)(row) for row in rows],
        caption=f"{basis} Genuine signatures left of 0, and forgeries right of it, mislead. "
        "The drops at both ends are the bounds.",
    )
