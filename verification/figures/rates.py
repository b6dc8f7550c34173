"""DET and ROC curves, and score distributions."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from django.utils.text import capfirst

from sigstudy.pen.signature import Floats
from sigstudy.results.charts import GREY, PALETTE, Chart, Plotly, make_chart
from verification.figures.style import KIND_STYLES, SCORE_AXIS, THRESHOLD_LINE, translucent
from verification.methods import Scores
from verification.methods.catalogue import FORGERIES, KINDS
from verification.methods.installed import label_of
from verification.methods.rates import Curve
from verification.results import Evaluation, Headline
from verification.wording import percent, signed

_DET_TICKS = (0.1, 0.5, 2, 5, 10, 20, 40, 60, 80, 95, 99)  # per cent
_DET_RANGE, _WHOLE_DET_RANGE = (0.05, 70), (0.05, 99.9)
_DASHES = ("solid", "dash", "dot")
_BINS = 50
DET_HOVER = "FMR %{customdata[0]:.2f}%, FNMR %{customdata[1]:.2f}%<br>at threshold %{customdata[2]:.3f}"


class Series(NamedTuple):
    """One matcher in one run."""

    label: str
    protocol: str
    curves: dict[str, Curve]  # by kind of forgery
    headline: dict[str, Headline]


def series_of(evaluation: Evaluation, matcher: str, prefix: str = "") -> Series:
    curves = {kind: curve.thinned(150) for kind, curve in evaluation.curves(matcher).items()}
    return Series(prefix + label_of(matcher), evaluation.protocol, curves, evaluation.headline(matcher))


def curve_charts(series: list[Series], protocol: str) -> list[Chart]:
    """A DET and a ROC chart for each kind of forgery that was scored, the hardest first."""
    kinds = [kind for kind in FORGERIES if any(kind in one.curves for one in series)]
    return [_curve_chart(shape, kind, series, protocol) for kind in kinds for shape in ("DET", "ROC")]


def _curve_chart(shape: str, kind: str, series: list[Series], protocol: str) -> Chart:
    traces, rows, counts = [], [], set()
    for place, one in enumerate(series):
        if kind not in one.curves:
            continue
        curve, headline = one.curves[kind], one.headline[kind]
        fmr, fnmr = 100 * curve.fmr, 100 * curve.fnmr
        x, y = (probit(fmr), probit(fnmr)) if shape == "DET" else (fmr.clip(0.01), 100 - fnmr)
        points = np.column_stack([fmr, fnmr, curve.thresholds]).round(4)
        dash = _DASHES[(place + place // len(PALETTE)) % len(_DASHES)]
        traces.append(
            {
                "name": f"{one.label} {percent(headline['eer'])}" if shape == "DET" else one.label,
                "mode": "lines",
                "x": x.round(3),
                "y": y.round(3),
                "line": {"color": PALETTE[place % len(PALETTE)], "width": 2, "dash": dash},
                "customdata": points,
                "hovertemplate": DET_HOVER,
            }
        )
        rows += [(one.label, one.protocol, *point) for point in points.tolist()]
        counts.add(f"; n = {headline['n_genuine']:,} genuine and {headline['n_forged']:,} forgery scores")
    worst = max(one.headline[kind]["eer"] for one in series if kind in one.curves)
    reading = (
        "Lower left is better. The legend gives each equal error rate, where the curve meets the diagonal. "
        "Rates of 0 lie along the axes."
        if shape == "DET"
        else "Upper left is better."
    )
    return make_chart(
        f"{shape.lower()}-{kind}",
        f"{shape} curve, {kind} forgeries",
        traces,
        (det_layout(100 * worst) if shape == "DET" else _roc_layout()) | {"showlegend": True},
        columns=["matcher", "protocol", "fmr_percent", "fnmr_percent", "threshold"],
        rows=rows,
        caption=f"{capfirst(protocol)}{counts.pop() if len(counts) == 1 else ''}. {reading}",
    )


def probit(percentages: Floats | tuple[float, ...]) -> Floats:
    return np.array([NormalDist().inv_cdf(p / 100) for p in np.clip(percentages, *_WHOLE_DET_RANGE)])


def det_layout(worst_eer: float) -> Plotly:
    """A template that has aged badly can do worse than chance, and its curve would then be out of sight."""
    low, high = probit(_DET_RANGE if worst_eer <= 50 else _WHOLE_DET_RANGE)
    ticks = {"tickvals": probit(_DET_TICKS), "ticktext": [f"{tick:g}" for tick in _DET_TICKS]}
    axis = ticks | {"range": [low - 0.04, high], "zeroline": False}
    diagonal = {"type": "line", "x0": low, "y0": low, "x1": high, "y1": high, "layer": "below"}
    return {
        "xaxis": axis | {"title": {"text": "Forgeries accepted, FMR (%)"}},
        "yaxis": axis | {"title": {"text": "Genuine rejected, FNMR (%)"}},
        "shapes": [diagonal | {"line": {"color": GREY, "width": 1, "dash": "dot"}}],
    }


def _roc_layout() -> Plotly:
    log_axis = {"type": "log", "range": [-1, 2], "dtick": 1}
    return {
        "xaxis": log_axis | {"title": {"text": "Forgeries accepted, FMR (%)"}},
        "yaxis": {"title": {"text": "Genuine accepted, 100 − FNMR (%)"}, "range": [0, 102]},
    }


def distribution_chart(
    scores: Scores, threshold: float | None, evaluation: Evaluation, matcher: str
) -> Chart:
    groups = {name: values for name, kind in KINDS.items() if len(values := scores.known(kind))}
    limits = np.array([np.quantile(values, [0.002, 0.998]) for values in groups.values()])
    low, high = limits.min(), limits.max()
    # Nearly identical signatures give a range of a few bits, which can't be divided.
    margin = 0.0 if high - low > 1e-9 * max(abs(low), abs(high), 1e-3) else max(abs(low), 1) / 100
    edges = np.linspace(low - margin, high + margin, 1 + (_BINS if len(scores) > 1000 else _BINS // 2))
    traces, rows = [], []
    for name, values in groups.items():
        counts = np.histogram(values.clip(edges[0], edges[-1]), edges)[0]
        style = KIND_STYLES[name]
        traces.append(
            {
                "name": f"{style.label} (n = {len(values):,})",
                "x": np.r_[edges[0], edges],
                "y": np.r_[0, 100 * counts / len(values), 0].round(3),
                "mode": "lines",
                "line": {"color": style.colour, "shape": "hv", "width": 1.5},
                "fill": "tozeroy",
                "fillcolor": translucent(style.colour),
                "hovertemplate": "%{y:.1f}% from %{x:.2f}<extra></extra>",
            }
        )
        rows += [(name, *row) for row in zip(edges[:-1], edges[1:], counts, strict=True)]
    layout: Plotly = {"xaxis": SCORE_AXIS, "yaxis": {"title": {"text": "Scores of that kind (%)"}}}
    caption = f"{capfirst(evaluation.protocol)}. The outermost bins hold all scores beyond them."
    if threshold is not None:
        layout["shapes"] = [
            THRESHOLD_LINE | {"x0": threshold, "x1": threshold, "yref": "paper", "y0": 0, "y1": 1}
        ]
        caption += f" The dashed line is the equal-error threshold, {signed(threshold)}."
    return make_chart(
        f"scores-{matcher}",
        f"Score distributions, {label_of(matcher)}",
        traces,
        layout | {"showlegend": True},
        columns=["kind", "score_from", "score_to", "count"],
        rows=rows,
        caption=caption,
    )
