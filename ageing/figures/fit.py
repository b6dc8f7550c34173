"""The inspector's charts. A stroke has the same number and colour in each of them."""

import numpy as np

from ageing.figures.rebuilding import Rebuilt
from ageing.methods import model
from sigstudy.pen.signature import Floats
from sigstudy.results.charts import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    Chart,
    Plotly,
    make_chart,
)

_COLOURS = [BLUE, ORANGE, GREEN, PURPLE, SKY]
_PROFILE_Z = np.linspace(-3.5, 3.5, 36)
_MOST_LABELS = 70


def stroke_colour(number: int) -> str:
    return _COLOURS[(number - 1) % len(_COLOURS)]


def path_chart(rebuilt: Rebuilt, unit: str) -> Chart:
    path = _rounded(rebuilt.path)
    time, x, y, rebuilt_x, rebuilt_y = path.T
    traces = [
        _line("Recorded", x, y, INK, 2) | {"meta": time, "mode": "lines+markers", "marker": {"size": 2.5}},
        _line("Rebuilt", rebuilt_x, rebuilt_y, VERMILION, 1.5),
    ]
    return make_chart(
        "fit-path",
        "Recorded and rebuilt path",
        traces,
        _plane(unit),
        columns=["time", "x", "y", "rebuilt_x", "rebuilt_y"],
        rows=_rows(path),
        caption="Movement in the air is not modelled, so each rebuilt pen stroke is centred on its ink.",
    )


def plan_chart(rebuilt: Rebuilt, unit: str) -> Chart:
    arcs = _rounded(rebuilt.arcs.reshape(-1, 2)).reshape(rebuilt.arcs.shape)
    targets, ink = arcs[:, -1], _rounded(rebuilt.path[:, 1:3])
    traces = [
        _line("Recorded", ink[:, 0], ink[:, 1], GREY, 1),
        *_by_colour(rebuilt.numbers, list(arcs), 1.5),
        _labels(rebuilt.numbers, targets, "Virtual targets"),
    ]
    return make_chart(
        "fit-action-plan",
        "Action plan",
        traces,
        _plane(unit),
        columns=["stroke", "target_x", "target_y"],
        rows=([number, *target] for number, target in zip(rebuilt.numbers, targets.tolist(), strict=True)),
        caption="Each stroke is an arc to a virtual target. Strokes overlap, which rounds the corners.",
    )


def speed_chart(rebuilt: Rebuilt, unit: str) -> Chart:
    speed = _rounded(rebuilt.speed)
    profiles = [_profile(stroke) for stroke in rebuilt.strokes]
    peaks = np.array([profile[profile[:, 1].argmax()] for profile in profiles]).reshape(-1, 2)
    traces = [
        *(
            trace | {"fill": "toself", "fillcolor": trace["line"]["color"] + "22"}
            for trace in _by_colour(rebuilt.numbers, profiles, 1)
        ),
        _line("Recorded, filtered", speed[:, 0], speed[:, 1], INK, 2),
        _line("Rebuilt", speed[:, 0], speed[:, 2], VERMILION, 1.5),
        _labels(rebuilt.numbers, peaks, "Strokes"),
    ]
    layout = {
        "xaxis": {"title": {"text": "Time (s)"}, "zeroline": False},
        "yaxis": {"title": {"text": f"Speed ({unit}/s)"}, "rangemode": "tozero"},
    }
    return make_chart(
        "fit-speed",
        "Speed and its lognormal strokes",
        traces,
        layout,
        columns=["time", "speed", "rebuilt_speed"],
        rows=_rows(speed),
        caption="Strokes add as vectors, so those in opposite directions partly cancel. Gaps are pen lifts.",
    )


def snr_chart(
    profile: Floats, step_s: float, links: list[str], shown: tuple[float, float], target_db: float
) -> Chart:
    """Of a whole long recording. Each point leads to its stretch."""
    start, snr = profile.round(1).T
    points = {
        "x": start + step_s / 2,
        "y": snr,
        "mode": "markers",
        "marker": {"size": 7, "color": BLUE},
        "customdata": links,
        "hovertemplate": "%{y} dB at %{x} s<extra></extra>",
        "showlegend": False,
    }
    target = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": target_db, "y1": target_db}
    stretch = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "x0": shown[0], "x1": shown[1]}
    layout = {
        "xaxis": {"title": {"text": "Time (s)"}, "zeroline": False},
        "yaxis": {"title": {"text": "SNR (dB)"}, "zeroline": False},
        "shapes": [
            target | {"line": {"color": INK, "width": 1, "dash": "dash"}},
            stretch | {"fillcolor": f"{SKY}33", "line": {"width": 0}, "layer": "below"},
        ],
    }
    return make_chart(
        "fit-snr-profile",
        f"How well each {step_s:g} s is fitted",
        [points],
        layout,
        columns=["start", "snr_db"],
        rows=profile.round(2).tolist(),
        caption="The dashed target holds for the whole recording, so slow parts may fall short of it. "
        "The shaded stretch is drawn below; click a point to see another.",
        height=220,
    )


def _profile(stroke: Floats) -> Floats:
    """Time and speed of one stroke alone."""
    time = stroke[0] + np.exp(stroke[4] + stroke[5] * _PROFILE_Z)
    return _rounded(np.column_stack([time, np.hypot(*model.velocity(stroke[None], time).T)]))


def _line(name: str, x: Floats, y: Floats, colour: str, width: float) -> Plotly:
    return {"name": name, "x": x, "y": y, "mode": "lines", "line": {"color": colour, "width": width}}


def _by_colour(numbers: list[int], curves: list[Floats], width: float) -> list[Plotly]:
    """One trace for each colour, which draws far faster than one for each stroke."""
    pieces: dict[str, list[Floats]] = {}
    for number, curve in zip(numbers, curves, strict=True):
        pieces.setdefault(stroke_colour(number), []).extend([curve, np.full((1, 2), np.nan)])
    joined = {colour: np.concatenate(curves) for colour, curves in pieces.items()}
    quiet = {"showlegend": False, "hoverinfo": "skip"}
    return [_line("", xy[:, 0], xy[:, 1], colour, width) | quiet for colour, xy in joined.items()]


def _labels(numbers: list[int], points: Floats, name: str) -> Plotly:
    return {
        "name": name,
        "x": points[:, 0],
        "y": points[:, 1],
        "text": numbers,
        "mode": "markers+text" if len(numbers) <= _MOST_LABELS else "markers",
        "textposition": "top center",
        "textfont": {"size": 10},
        "marker": {"size": 6, "color": [stroke_colour(number) for number in numbers]},
        "hovertemplate": "Stroke %{text}<extra></extra>",
    }


def _plane(unit: str) -> Plotly:
    return {
        "xaxis": {"title": {"text": f"x ({unit})"}, "zeroline": False},
        "yaxis": {"title": {"text": f"y ({unit})"}, "zeroline": False, "scaleanchor": "x"},
    }


def _rounded(columns: Floats) -> Floats:
    """Each column to a ten-thousandth of its range or finer, whatever its unit."""
    finite = columns[np.isfinite(columns).all(axis=1)]
    if not len(finite):
        return columns
    scale = 10 ** np.maximum(4 - np.floor(np.log10(np.maximum(np.ptp(finite, axis=0), 1e-6))), 0)
    return np.round(columns * scale) / scale


def _rows(values: Floats) -> list[list[float]]:
    return values[~np.isnan(values[:, 0])].tolist()
