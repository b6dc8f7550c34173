"""How numbers are put into words, alike in pages, charts and exports."""

MISSING = "–"


def percent(fraction: float | str | None) -> str:
    if not isinstance(fraction, int | float):
        return MISSING
    if 0 < fraction < 0.0001:
        return "< 0.01%"
    return f"{fraction:.2%}" if 0 < fraction < 0.01 else f"{fraction:.1%}"


def signed(score: float) -> str:
    """A score, with a real minus sign."""
    return f"{score:.3f}".replace("-", "−")
