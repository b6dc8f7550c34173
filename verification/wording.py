"""How numbers and protocols are put into words, alike in pages, charts and exports."""

from verification.methods import Design
from verification.methods.catalogue import PROTOCOLS

MISSING = "–"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(fraction: float | str | None) -> str:
    if not isinstance(fraction, int | float):
        return MISSING
    if 0 < fraction < 0.0001:
        return "< 0.01%"
    return f"{fraction:.2%}" if 0 < fraction < 0.01 else f"{fraction:.1%}"


def signed(score: float) -> str:
    """A score, with a real minus sign."""
    return f"{score:.3f}".replace("-", "−")


def describe(design: Design) -> str:
    """The protocol, as it must accompany every rate."""
    parts = [f"{PROTOCOLS[design.protocol].label.lower()} protocol", counted(design.references, "reference")]
    if design.protocol != "first":
        parts.append(counted(design.trials, "trial"))
    if design.xy_only:
        parts.append("x, y and time only")
    if not design.fixed_frame:
        parts.append("size ignored")
    return ", ".join(parts)
