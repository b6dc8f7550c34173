"""Numbers and tests in the words that pages and the report use."""

import math
from statistics import median
from typing import NotRequired, TypedDict

from ageing.methods.parameters import PARAMETERS
from ageing.methods.settings import FitSettings
from ageing.methods.statistics.options import ALPHA, Options

_TESTS = {
    "drift": "session",
    "slopes": "slope per year",
    "age_groups": "ages",
    "age_trends": "per decade of age",
    "within_session": "per signature within a session",
}


class Test(TypedDict):
    """A row of a table of tests."""

    n: int
    estimate: float
    ci_low: float
    ci_high: float
    effect_size: float
    p_adjusted: float
    finding: bool
    note: str
    session: NotRequired[str]
    error_years: NotRequired[float]
    guess_error_years: NotRequired[float]


class WordedTest(TypedDict):
    label: str
    n: int
    estimate: str
    interval: str
    effect: str
    p: str
    finding: bool
    note: str


def format_number(value: float, precision: float = math.nan, *, signed: bool = False) -> str:
    """Rounded to the second digit of `precision`, such as an interval's half-width; else to three digits."""
    if math.isnan(value):
        return "–"
    scale = precision if precision > 0 else abs(value) / 10
    decimals = min(max(1 - math.floor(math.log10(scale)), 0), 6) if scale > 1e-9 else 0
    return f"{value:{'+' if signed else ''}z,.{decimals}f}".replace("-", "−")


def format_p(p: float) -> str:
    if math.isnan(p):
        return "–"
    if ALPHA - 0.0005 <= p < ALPHA:  # a finding, which would round to look like none
        return f"< {ALPHA}"
    return "< 0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else "> 0.99" if p > 0.99 else f"{p:.2f}"


def format_interval(low: float, high: float, precision: float) -> str:
    return "" if math.isnan(low) else f"{format_number(low, precision)} to {format_number(high, precision)}"


def format_tests(label: str, tests: list[Test]) -> list[WordedTest]:
    """Rows of a table, all rounded alike. `label` is a format string over a test's fields."""
    margins = [test["ci_high"] - test["estimate"] for test in tests if not test["note"]]
    return [_row(label.format(**test), test, median(margins) if margins else math.nan) for test in tests]


def _row(label: str, test: Test, margin: float) -> WordedTest:
    return {
        "label": label,
        "n": test["n"],
        "estimate": format_number(test["estimate"], margin, signed=True),
        "interval": format_interval(test["ci_low"], test["ci_high"], margin),
        "effect": format_number(test["effect_size"], 0.1),
        "p": format_p(test["p_adjusted"]),
        "finding": test["finding"],
        "note": test["note"],
    }


def describe_test(test: str, parameter: str, contrast: str) -> str:
    if test == "age_estimation":
        return "Estimating age beats a guess"
    return f"{PARAMETERS[parameter].label}, {_TESTS[test]} {contrast}".strip()


def describe_filters(options: Options) -> list[str]:
    """Empty when the analysis takes everyone."""
    wanted = {
        f"sex {options.sex}": options.sex,
        f"hand {options.hand}": options.hand,
        f"device {options.device}": options.device,
        f"first seen at {options.min_age} or older": options.min_age is not None,
        f"first seen at {options.max_age} or younger": options.max_age is not None,
    }
    return [words for words, chosen in wanted.items() if chosen]


def describe_extractor(settings: FitSettings, version: int) -> str:
    """Sentences for a paper's methods section."""
    return (
        "The velocity of each pen stroke was resampled to 200 Hz by cubic interpolation and smoothed by a "
        f"zero-phase third-order Butterworth filter at {settings.cutoff_hz:g} Hz; movement in the air was "
        "left out. The sigma-lognormal model was fitted to each whole signature by penalised least squares "
        f"(sigstudy extractor {version}), starting from one stroke per speed peak and adding or removing "
        "strokes until the signal-to-noise ratio just reached "
        f"{settings.target_snr_db:g} dB. The penalties make the parameters repeatable. They draw μ "
        "toward the value that the signature's tempo suggests and shrink differences in μ and σ, and part "
        "of a change in either appears in the other."
    )
