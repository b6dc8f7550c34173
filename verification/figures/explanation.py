"""Charts that explain one decision."""

from typing import TYPE_CHECKING

import numpy as np

from sigstudy.results.charts import BLUE, GREY, ORANGE, VERMILION, Chart, Plotly, make_chart
from verification.figures.style import PAPER_AXES, segments, translucent, with_lifts
from verification.methods.components import COMPONENTS
from verification.wording import signed

if TYPE_CHECKING:
    from verification.methods.explanation import Explanation, Trace

_TIES = 45  # lines drawn between matched points
_HEAT = [[0, "#d5dbe2"], [0.35, ORANGE], [0.7, VERMILION], [1, "#5c1a00"]]
_HOTTEST = 2.0  # standard deviations; the same for every decision, so that colours can be compared
_COLOURS = {"Reference": BLUE, "Questioned": VERMILION}


def components_chart(explanation: "Explanation") -> Chart:
    names = sorted(explanation.components, key=lambda name: explanation.shares[name])
    labels = [f"{COMPONENTS[name].label}, {explanation.shares[name]:.0%}" for name in names]
    parts = [explanation.components[name] for name in names]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": parts,
        "y": labels,
        "marker": {"color": [VERMILION if part < 0 else BLUE for part in parts]},
        "hovertext": [COMPONENTS[name].description for name in names],
        "hovertemplate": "%{x:.3f}<br>%{hovertext}<extra></extra>",
        "width": 0.6,
    }
    return make_chart(
        "decision-components",
        "Each component's share of the score",
        [bars],
        {
            "xaxis": {"title": {"text": "Part of the score"}, "nticks": 4},
            "yaxis": {"type": "category"},
        },
        columns=["component", "part_of_score", "share"],
        rows=[(name, explanation.components[name], explanation.shares[name]) for name in reversed(names)],
        caption=f"These add up to the score, {signed(explanation.score)}. Negative ones speak against it.",
        height=300,
    )


def overlay_chart(explanation: "Explanation") -> Chart:
    pair = {"Reference": explanation.reference, "Questioned": explanation.questioned}
    return make_chart(
        "decision-overlay",
        "Overlay on the nearest reference",
        [_ink(name, trace) for name, trace in pair.items()],
        PAPER_AXES,
        columns=["signature", "time_s", "x", "y", "pen_stroke"],
        rows=[
            (name, *row)
            for name, t in pair.items()
            for row in np.column_stack([t.time, t.x, t.y, t.pen_stroke]).round(3).tolist()
        ],
        caption="Both are centred and scaled to the same size.",
        height=300,
    )


def alignment_charts(explanation: "Explanation") -> list[Chart]:
    reference, questioned, path = explanation.reference, explanation.questioned, explanation.path
    times = np.column_stack([reference.time[path[:, 0]], questioned.time[path[:, 1]]]).round(3)
    data: Plotly = {"columns": ["reference_s", "questioned_s"], "rows": times.tolist(), "height": 300}

    drop = questioned.y.max() - reference.y.min() + 0.3
    theirs, own = path[:: len(path) // _TIES + 1].T
    x = np.column_stack([reference.x[theirs], questioned.x[own]]).ravel()
    y = np.column_stack([reference.y[theirs], questioned.y[own] - drop]).ravel()
    ties = segments(x, y, np.arange(0, len(x), 2)) | _thin_line(translucent(GREY, 0.55))
    traces = [ties, _ink("Reference", reference), _ink("Questioned", questioned, drop)]

    even = {"x": times[[0, -1], 0], "y": times[[0, -1], 1]} | _thin_line(GREY)
    warp = {"x": times[:, 0], "y": times[:, 1], "mode": "lines", "line": {"color": BLUE}, "name": ""}
    axes = {
        "xaxis": {"title": {"text": "Time in the reference (s)"}},
        "yaxis": {"title": {"text": "Time in the questioned (s)"}},
        "showlegend": False,
    }
    return [
        make_chart(
            "decision-matches",
            "Matched points",
            traces,
            PAPER_AXES,
            **data,
            caption="Grey lines join points that the alignment matched.",
        ),
        make_chart(
            "decision-alignment",
            "Alignment in time",
            [even, warp],
            axes,
            **data,
            caption="The same rhythm follows the straight line. Steep parts were written more slowly.",
        ),
    ]


def deviation_charts(explanation: "Explanation") -> list[Chart]:
    trace, charts = explanation.questioned, []
    for aspect, deviation in explanation.deviations.items():
        scale = {"title": {"text": "SD"}, "thickness": 8, "len": 0.8, "outlinewidth": 0, "dtick": 1}
        heat = {
            "color": deviation.round(2),
            "colorscale": _HEAT,
            "cmin": 0,
            "cmax": _HOTTEST,
            "colorbar": scale,
        }
        points = {
            "mode": "markers",
            "x": trace.x.round(3),
            "y": trace.y.round(3),
            "marker": heat
            | {
                "size": (2.5 + 2.5 * deviation.clip(0, _HOTTEST)).round(1),
                "opacity": 1,
                "line": {"width": 0},
            },
            "hovertemplate": "%{marker.color} SD<extra></extra>",
        }
        charts.append(
            make_chart(
                f"decision-{aspect}",
                f"{aspect.capitalize()} deviation",
                [_ink("Questioned", trace) | _thin_line(GREY), points],
                PAPER_AXES | {"showlegend": False, "margin": {"l": 0, "r": 0, "t": 16, "b": 0}},
                columns=["time_s", "x", "y", "deviation_sd"],
                rows=np.column_stack([trace.time, trace.x, trace.y, deviation]).round(3).tolist(),
                caption=f"Mean {deviation.mean():.2f} SD; most at {trace.time[deviation.argmax()]:.2f} s.",
                height=200,
            )
        )
    return charts


def profile_charts(explanation: "Explanation") -> list[Chart]:
    trace = explanation.questioned
    units = {"speed": explanation.speed_unit, "pressure": "SD from its mean"}
    captions = {
        "speed": f"The reference took {explanation.reference.time[-1]:.2f} s and the questioned signature "
        f"{trace.time[-1]:.2f} s. The lower line is the slower pen at that place.",
        "pressure": "Each is relative to its own mean and spread: this shows the pattern, not the level.",
    }
    return [
        make_chart(
            f"decision-{aspect}-profile",
            f"{aspect.capitalize()} at matched points",
            [
                {
                    "name": name,
                    "mode": "lines",
                    "x": with_lifts(trace.time, trace.pen_stroke),
                    "y": with_lifts(values, trace.pen_stroke),
                    "line": {"color": colour, "width": 1.5},
                }
                for (name, colour), values in zip(_COLOURS.items(), profiles, strict=True)
            ],
            {
                "xaxis": {"title": {"text": "Time in the questioned signature (s)"}},
                "yaxis": {
                    "title": {"text": f"{aspect.capitalize()} ({units[aspect]})"},
                    "zeroline": False,
                    "rangemode": "tozero",
                },
            },
            columns=["time_s", "aligned_reference", "questioned", "unit"],
            rows=[
                (*row, units[aspect]) for row in np.column_stack([trace.time, *profiles]).round(3).tolist()
            ],
            caption=captions[aspect],
            height=260,
        )
        for aspect, profiles in explanation.profiles.items()
    ]


def _ink(name: str, trace: "Trace", drop: float = 0) -> Plotly:
    return {
        "name": name,
        "mode": "lines",
        "x": with_lifts(trace.x, trace.pen_stroke),
        "y": with_lifts(trace.y - drop, trace.pen_stroke),
        "line": {"color": _COLOURS[name], "width": 2},
        "hoverinfo": "name",
    }


def _thin_line(colour: str) -> Plotly:
    return {"mode": "lines", "line": {"color": colour, "width": 1}, "showlegend": False, "hoverinfo": "skip"}
