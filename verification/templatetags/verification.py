from django import template

from sigstudy.pen.schedule import DAYS_PER_YEAR
from verification.methods.catalogue import MATCHERS, POLICIES, SCORE_DIRECTION, Described, counted
from verification.methods.template_ages import Step, TemplateAgeing
from verification.wording import MISSING, percent, signed

register = template.Library()
register.filter(percent)
register.filter(signed)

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
    return MATCHERS[name].label if name in MATCHERS else "All matchers"


@register.filter
def since_enrolment(step: Step) -> str:
    if step.step == 0:
        return "enrolment session"
    later = f"{counted(step.step, 'session')} later"
    if (days := step.days) is None:
        return later
    return f"{later} ({days:.0f} days)" if days < 45 else f"{later} ({days * 12 / DAYS_PER_YEAR:.0f} months)"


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
