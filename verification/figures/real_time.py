"""Speed and pressure as they were recorded, each signature on its own clock, so that slowness shows."""

from collections.abc import Callable

import numpy as np

from sigstudy.pen.signature import Floats
from sigstudy.results.charts import BLUE, GREY, VERMILION, Chart, Plotly, make_chart
from verification.decisions.comparing import Comparison, Specimen
from verification.figures.style import translucent, with_lifts
from verification.figures.thinning import thinned
from verification.methods.measures import RELATIVE_SPEED, Pen


def real_time_charts(comparison: Comparison) -> list[Chart]:
    if comparison.comparable("mean_speed"):
        speed = _chart(comparison, "speed", lambda pen: pen.speed)
    else:
        speed = _chart(comparison, "speed", lambda pen: pen.relative_speed, unit=RELATIVE_SPEED)
    if not comparison.comparable("mean_pressure"):
        return [speed]
    return [speed, _chart(comparison, "pressure", lambda pen: np.asarray(pen.pressure))]


def _chart(comparison: Comparison, aspect: str, values_of: Callable[[Pen], Floats], unit: str = "") -> Chart:
    """With `unit`, the values are not on the scale of the references' means, which are then left out."""
    durations = comparison.ranges["duration"]
    candidates = comparison.comparable(f"mean_{aspect}") or comparison.references
    reference = comparison.nearest if comparison.nearest in candidates else candidates[0]
    name = f"Reference {reference.number}" + " (nearest)" * (reference is comparison.nearest)
    courses = {
        name: (_course(reference, values_of), BLUE),
        "Questioned": (_course(comparison.questioned, values_of), VERMILION),
    }
    traces: list[Plotly] = [
        {"name": name, "mode": "lines", "x": x, "y": y, "line": {"color": colour, "width": 1.5}}
        for name, ((x, y), colour) in courses.items()
    ]
    bands = [_band("x", durations.low, durations.high, GREY)]
    caption = "The references end in the grey band"
    if unit:
        caption += (
            ". Their lengths are on another scale, so each speed is relative to the signature’s own size."
        )
    else:
        means = comparison.ranges[f"mean_{aspect}"]
        unit = means.unit
        bands.append(_band("y", means.low, means.high, BLUE))
        caption += ", and their means lie in the blue one. The dashed line is the questioned one’s mean."
        dashed = {"color": VERMILION, "width": 1, "dash": "dash"}
        bands.append(_band("y", means.value, means.value, VERMILION) | {"type": "line", "line": dashed})
    end = 1.02 * max(durations.value, durations.high)
    return make_chart(
        f"decision-{aspect}-in-time",
        f"{aspect.capitalize()} in real time",
        traces,
        {
            "xaxis": {"title": {"text": "Time since the first ink (s)"}, "range": [0, end]},
            "yaxis": {"title": {"text": f"{aspect.capitalize()} ({unit})"}, "rangemode": "tozero"},
            "shapes": bands,
        },
        columns=["signature", "time_s", aspect, "unit"],
        rows=[
            (name, time, value, unit)
            for name, ((x, y), _) in courses.items()
            for time, value in zip(x.tolist(), y.tolist(), strict=True)
            if time >= 0
        ],
        caption=caption,
        height=280,
    )


def _course(specimen: Specimen, values_of: Callable[[Pen], Floats]) -> tuple[Floats, Floats]:
    pen = specimen.pen
    kept = thinned(pen)
    return with_lifts(pen.time[kept], pen.pen_stroke[kept]), with_lifts(
        values_of(pen)[kept], pen.pen_stroke[kept]
    )


def _band(axis: str, low: float, high: float, colour: str) -> Plotly:
    """Its outline keeps it visible when there is one reference."""
    across = "y" if axis == "x" else "x"
    return {
        "type": "rect",
        "layer": "below",
        f"{axis}0": low,
        f"{axis}1": high,
        f"{across}ref": "paper",
        f"{across}0": 0,
        f"{across}1": 1,
        "fillcolor": translucent(colour),
        "line": {"color": translucent(colour, 0.35), "width": 1},
    }
