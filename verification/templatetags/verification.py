from typing import Any

from django import template

from verification.methods.catalogue import POLICIES, SCORE_DIRECTION, Described
from verification.methods.installed import label_of
from verification.methods.template_ages import Step, TemplateAgeing
from verification.wording import MISSING, percent, signed, since_enrolment, times

register = template.Library()
register.filter(percent)
register.filter(signed)
register.filter(since_enrolment)
register.filter(times)

_SESSIONS_IN_TABLE = 20


@register.filter
def chance(probability: float) -> str:
    """No study is large enough to vouch for the extremes."""
    return "< 1%" if probability < 0.01 else "> 99%" if probability > 0.99 else f"{probability:.0%}"


@register.filter
def interval(ends: list[float] | None) -> str:
    """Where every resample is free of errors, "0 to 0" would claim a certainty that no sample gives."""
    return f"{percent(ends[0])[:-1]} to {percent(ends[1])}" if ends and ends[1] else MISSING


@register.filter
def matcher_label(name: str) -> str:
    return "All matchers" if name == "all" else label_of(name)


@register.filter
def points(fraction: float | None) -> str:
    """A difference of rates, in percentage points."""
    return MISSING if fraction is None else f"{100 * fraction:+.2f}".replace("-", "−")


@register.filter
def figure(value: float | None, digits: int = 2) -> str:
    return f"{value:.{digits}f}".replace("-", "−") if isinstance(value, int | float) else MISSING


@register.filter
def rate_interval(row: dict[str, Any], rate: str) -> str:
    return interval([row[f"{rate}_ci_low"], row[f"{rate}_ci_high"]])


@register.filter
def tabled_steps(ageing: TemplateAgeing) -> list[Step]:
    """By session. Of a long series only some sessions, evenly spread and with both ends."""
    sessions = sorted({step.step for step in ageing.steps})
    gaps = _SESSIONS_IN_TABLE - 1
    shown = {sessions[round(place * (len(sessions) - 1) / gaps)] for place in range(_SESSIONS_IN_TABLE)}
    return sorted((step for step in ageing.steps if step.step in shown), key=lambda step: step.step)


@register.simple_tag
def policies() -> list[Described]:
    return list(POLICIES.values())


@register.simple_tag
def score_direction() -> str:
    return SCORE_DIRECTION
