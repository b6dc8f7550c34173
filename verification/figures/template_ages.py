"""Scores and error rates against the time since enrolment."""

from dataclasses import dataclass

import numpy as np
from django.urls import reverse

from sigstudy.pen.schedule import DAYS_PER_YEAR
from sigstudy.pen.signature import Floats
from sigstudy.results.charts import BLUE, GREY, PALETTE, Chart, Plotly, make_chart, plain
from verification.figures.ageing_causes import components_chart, gaps_chart
from verification.figures.style import SCORE_AXIS, THRESHOLD_LINE, intervals, translucent
from verification.methods.catalogue import POLICIES, counted
from verification.methods.installed import label_of
from verification.methods.template_ages import Step, TemplateAgeing
from verification.results import Evaluation
from verification.wording import signed

_NAMED_SUBJECTS = 5
_GREY_SUBJECTS = 100
_MARKED_STEPS = 25  # more boxes, marks and bars than this would run together, so lines and bands stand in
_MARKS = (("solid", "circle"), ("dash", "square"), ("dot", "diamond"), ("dashdot", "triangle-up"))


@dataclass(frozen=True)
class _Clock:
    """Where each step lies on the horizontal axis: at its median time where that is known, else its count."""

    places: dict[int, float]
    axis: Plotly

    @property
    def crowded(self) -> bool:
        return len(self.places) > _MARKED_STEPS

    @classmethod
    def of(cls, steps: list[Step]) -> "_Clock":
        days = np.array([step.days for step in steps], dtype=float)
        if np.isnan(days).any() or (np.diff(days) <= 0).any():
            unit, values = "sessions", np.array([step.step for step in steps], dtype=float)
        else:
            unit, values = ("days", days) if days[-1] < 120 else ("months", days * 12 / DAYS_PER_YEAR)
        axis: Plotly = {"title": {"text": f"Time since enrolment ({unit})"}, "zeroline": False}
        if len(steps) <= 12:
            axis |= {"tickvals": values.round(2), "ticktext": [f"{value:.0f}" for value in values]}
        return cls(dict(zip((step.step for step in steps), values.round(2).tolist(), strict=True)), axis)


def ageing_charts(ageing: TemplateAgeing, evaluation: Evaluation, matcher: str) -> list[Chart]:
    fixed = [step for step in ageing.steps if step.policy == "fixed"]
    clock = _Clock.of(fixed)
    fewest, most = (extreme(step.n_subjects for step in fixed) for extreme in (min, max))
    basis = (
        f"{label_of(matcher)}, {counted(evaluation.design.references, 'reference')} at enrolment; "
        f"n = {f'{fewest} to ' * (fewest < most)}{counted(most, 'subject')}."
    )
    charts = [_scores_chart(fixed, ageing.threshold, clock, basis)]
    if ageing.kind:
        title = f"Equal error rate, {ageing.kind.name.lower()} forgeries"
        caption = (
            f"{basis} {'Bands' if clock.crowded else 'Bars'} are 95% intervals from resampling subjects."
        )
        charts.append(_policy_chart(ageing.steps, "eer", title, "EER (%)", clock, caption))
    title, axis = "False rejections at the frozen threshold", "Genuine rejected, FNMR (%)"
    caption = f"{basis} The threshold stays at {signed(ageing.threshold)}."
    charts.append(_policy_chart(ageing.steps, "fnmr", title, axis, clock, caption))
    if ageing.subjects:
        charts.append(_subjects_chart(ageing, evaluation, matcher, clock, basis))
    if points := evaluation.rows("template_ageing_det", matcher):
        charts.append(gaps_chart(points, fixed, basis))
    if len(components := evaluation.rows("template_ageing_components", matcher)) > 1:
        charts.append(components_chart(components, basis))
    return charts


def _scores_chart(steps: list[Step], threshold: float, clock: _Clock, basis: str) -> Chart:
    x, quantiles = (
        [clock.places[step.step] for step in steps],
        np.array([s.quantiles for s in steps], float).T,
    )
    style = {"line": {"color": BLUE, "width": 1.5}, "showlegend": False}
    if clock.crowded:
        p5, p25, median, p75, p95 = quantiles
        middle = {"mode": "lines", "name": "Median", "x": x, "y": median, **style}
        traces = [_band(x, p5, p95, BLUE), _band(x, p25, p75, BLUE), middle]
        spans = "The line is the median, and bands span 25 to 75% and"
    else:
        boxes = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), quantiles, strict=True))
        traces = [{"type": "box", "name": "", "x": x, **boxes, **style, "fillcolor": translucent(BLUE)}]
        spans = "Whiskers span"
    line = THRESHOLD_LINE | {"xref": "paper", "x0": 0, "x1": 1, "y0": threshold, "y1": threshold}
    return make_chart(
        "template-ageing-scores",
        "Genuine scores against the fixed template",
        traces,
        {"xaxis": clock.axis, "yaxis": SCORE_AXIS, "shapes": [line], "boxgap": 0.5},
        columns=[
            "sessions_since",
            "median_days",
            "subjects",
            "scores",
            "mean",
            "p5",
            "p25",
            "p50",
            "p75",
            "p95",
        ],
        rows=[(s.step, s.days, s.n_subjects, s.n_genuine, s.mean_score, *s.quantiles) for s in steps],
        caption=f"{basis} {spans} 5 to 95% of scores; those below the dashed line are rejected.",
    )


def _band(x: list[float], low: Floats, high: Floats, colour: str) -> Plotly:
    known = np.isfinite(low)
    along = np.array(x)[known]
    return {
        "mode": "none",
        "x": np.r_[along, along[::-1]],
        "y": np.r_[low[known], high[known][::-1]],
        "fill": "toself",
        "fillcolor": translucent(colour),
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _policy_chart(steps: list[Step], rate: str, title: str, axis: str, clock: _Clock, caption: str) -> Chart:
    traces: list[Plotly] = []
    rows = []
    nudge = 0.012 * max(clock.places.values())  # sideways, so that marks and bars do not hide each other
    for place, (policy, described) in enumerate(POLICIES.items()):
        colour, (dash, symbol) = PALETTE[place], _MARKS[place]
        if not (own := [step for step in steps if step.policy == policy]):
            continue
        values = 100 * np.array([getattr(step, rate) for step in own], dtype=float)
        ends = [(rate == "eer" and step.interval) or (np.nan, np.nan) for step in own]
        low, high = 100 * np.array(ends).T
        x = [clock.places[step.step] for step in own]
        if clock.crowded:
            traces.insert(0, _band(x, low, high, colour))
            look = {"mode": "lines", "x": x, "line": {"color": colour, "width": 1.2}}
        else:
            look = {
                "mode": "lines+markers",
                "x": np.add(x, (place - 1.5) * nudge),
                "error_y": intervals(values, low, high, colour),
                "line": {"color": colour, "dash": dash},
                "marker": {"symbol": symbol, "size": 7},
            }
        traces.append({"name": described.label, "y": values, "hovertemplate": "%{y:.1f}%", **look})
        rows += [
            (policy, s.step, s.days, s.n_subjects, *row)
            for s, *row in zip(own, values, low, high, strict=True)
        ]
    return make_chart(
        f"template-ageing-{rate}",
        title,
        traces,
        {"xaxis": clock.axis, "yaxis": {"title": {"text": axis}, "rangemode": "tozero"}},
        columns=[
            "template",
            "sessions_since",
            "median_days",
            "subjects",
            f"{rate}_percent",
            "ci_low",
            "ci_high",
        ],
        rows=rows,
        caption=caption,
    )


def _subjects_chart(
    ageing: TemplateAgeing, evaluation: Evaluation, matcher: str, clock: _Clock, basis: str
) -> Chart:
    run, others = evaluation.run, ageing.subjects[_NAMED_SUBJECTS:]
    others = others[:: len(others) // _GREY_SUBJECTS + 1]
    looks = [{"line": {"color": translucent(GREY, 0.45), "width": 1}, "showlegend": False}] * len(others)
    looks += [{"line": {"color": colour, "width": 2}} for colour in PALETTE]
    traces, rows = [], []
    for subject, look in zip(others + ageing.subjects[:_NAMED_SUBJECTS], looks, strict=False):
        url = reverse(
            "verification:errors", args=[run.study_id, run.pk, evaluation.subject_ids[subject.subject]]
        )
        traces.append(
            look
            | {
                "name": plain(subject.subject),
                "mode": "lines" if len(subject.steps) > _MARKED_STEPS else "lines+markers",
                "marker": {"size": 4},
                "x": [clock.places[step] for step in subject.steps],
                "y": subject.mean_scores,
                "customdata": [f"{url}?matcher={matcher}"] * len(subject.steps),
                "hovertemplate": f"{plain(subject.subject)}: %{{y:.2f}}<extra></extra>",
            }
        )
        rows += [
            (subject.subject, *row)
            for row in zip(subject.steps, subject.days, subject.mean_scores, strict=True)
        ]
    shown = f"{len(others)} others" if len(traces) < len(ageing.subjects) else "the others"
    return make_chart(
        "template-ageing-subjects",
        "Who ages most",
        traces,
        {"xaxis": clock.axis, "yaxis": {"title": {"text": "Mean genuine score"}, "zeroline": False}},
        columns=["subject", "sessions_since", "days", "mean_score"],
        rows=rows,
        caption=f"{basis} The largest falls against the fixed template are in colour, {shown} in grey.",
    )
