"""How numbers are put into words, alike in pages, charts and exports."""

from sigstudy.pen.schedule import DAYS_PER_YEAR
from verification.methods.catalogue import counted
from verification.methods.template_ages import Step

MISSING = "–"


def percent(fraction: float | str | None) -> str:
    if not isinstance(fraction, int | float):
        return MISSING
    if 0 < fraction < 0.0001:
        return "< 0.01%"
    return f"{fraction:.2%}" if 0 < fraction < 0.01 else f"{fraction:.1%}"


def signed(score: float | None) -> str:
    """A score, with a real minus sign. A user's matcher may have any scale."""
    if not isinstance(score, int | float) or score != score:
        return MISSING
    return (f"{score:.3f}" if abs(score) < 1e5 and not 0 < abs(score) < 1e-4 else f"{score:.3g}").replace(
        "-", "−"
    )


def since_enrolment(step: Step) -> str:
    if step.step == 0:
        return "enrolment session"
    later = f"{counted(step.step, 'session')} later"
    if (days := step.days) is None:
        return later
    return f"{later} ({days:.0f} days)" if days < 45 else f"{later} ({days * 12 / DAYS_PER_YEAR:.0f} months)"


def times(log_ratio: float) -> str:
    """A likelihood ratio or its inverse, whichever is at least 1, to two digits."""
    return f"{float(f'{10 ** abs(log_ratio):.2g}'):,g}"
