"""Numbers and tests in the words that pages and the report use."""

import math
from statistics import median
from typing import TYPE_CHECKING, NotRequired, TypedDict

from ageing.methods.parameters import PARAMETERS, Scale
from ageing.methods.parameters.record import LENGTH_UNIT
from ageing.methods.settings import FIRST_TO_FOLLOW_TEMPO, FitSettings
from ageing.methods.statistics.options import ALPHA, Options
from sigstudy.pen.tasks import SIGNATURE

if TYPE_CHECKING:
    from ageing.methods.statistics.eligibility import Pool
    from ageing.methods.statistics.results import Analysis

SEEING_THE_OTHERS = "To analyse the others, name their sessions’ device and filter by it."
_ANGLES = ", except that mean directions were weighted by length and counted from the line of writing"
_TESTS = {
    "drift": "session",
    "slopes": "slope per year",
    "variability": "spread",
    "age_groups": "ages",
    "age_trends": "per decade of age",
    "within_session": "per signature within a session",
    "comparisons": "by",
    "rate_comparisons": "rate of change by",
    "within_comparisons": "within people, by",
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
    withheld: NotRequired[str]
    family: NotRequired[str]
    sessions_used: NotRequired[str]
    level: NotRequired[str]
    reference: NotRequired[str]
    adjusted_for: NotRequired[str]
    session: NotRequired[str]
    spread: NotRequired[str]
    per: NotRequired[str]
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
    withheld: str
    primary: bool


def length_unit(recorded: str) -> str:
    """In words, from a recording's `unit`."""
    return LENGTH_UNIT if recorded in ("", "device") else recorded


def unit_of(key: str, recorded: str) -> str:
    """A measure's unit, given the `unit` of the recordings: mm/s for a speed of recordings in mm."""
    return PARAMETERS[key].unit.replace(LENGTH_UNIT, length_unit(recorded))


def describe_pool(pool: "Pool") -> str:
    """Which recordings a measure is kept to. Empty if none is lost by that."""
    if not pool.incomparable:
        return ""
    kept = f"in {length_unit(pool.unit)}" * (PARAMETERS[pool.parameter].scale == Scale.LENGTH)
    kept = f"{kept} from {pool.device}".strip() if pool.device else kept or "that name no device"
    others = f"{pool.incomparable:,} in another unit or from another device"
    return (
        f"Only recordings {kept} are compared, and {others} count{'s' * (pool.incomparable == 1)} as missing."
    )


def describe_doubts(analysis: "Analysis", key: str) -> list[str]:
    """What this analysis itself shows about a measure, which belongs beside each of its results."""
    doubts = []
    if key in analysis.unreliable:
        between, icc = analysis.unreliable[key]
        doubts.append(
            f"It hardly repeats between {between} in this study (ICC {format_number(icc, 0.1)}), "
            "so it can’t be relied on."
        )
    if key in analysis.pools and (pool := describe_pool(analysis.pools[key])):
        doubts.append(f"{pool} {SEEING_THE_OTHERS}")
    return doubts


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
    # Without an interval, two digits of the largest estimate.
    sizes = [abs(test["estimate"]) for test in tests if not math.isnan(test["estimate"])]
    margin = median(margins) if margins else max(sizes, default=math.nan)
    return [_row(label.format(**test), test, margin) for test in tests]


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
        "primary": test.get("family") == "primary",
        "withheld": test.get("withheld", ""),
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
    return [*(words for words, chosen in wanted.items() if chosen), *options.where]


def describe_subset(task: str, tasks: list[str], options: Options) -> str:
    """Empty for all the signatures of a study that has nothing else."""
    filters = ", ".join(describe_filters(options))
    return " ".join(
        filter(None, [f"Task: {task}." * (tasks != [SIGNATURE]), filters and f"Only: {filters}."])
    )


def describe_difference(test: Test, question: str) -> str:
    """A comparison's finding, in words that follow the measure's label."""
    higher = test["estimate"] > 0
    if question == "rates":
        return f"slope {describe_difference(test, 'between')}"
    if test["level"]:
        return f"{'higher' if higher else 'lower'} in {test['level']}"
    return "rises" if higher else "falls"


def describe_outcome(text: str) -> str:
    task, _, measure = text.rpartition(":")
    label = PARAMETERS[measure.strip()].label if measure.strip() in PARAMETERS else measure.strip()
    return label + f" ({task})" * (task not in ("", SIGNATURE))


def describe_extractor(settings: FitSettings, version: int) -> str:
    """Sentences for a paper's methods section."""
    scaled = version >= FIRST_TO_FOLLOW_TEMPO
    cutoff = (
        f"{settings.cutoff_hz:g} Hz"
        if settings.cutoff_hz
        else "a cut-off proportional to the recording's tempo (10 Hz for a usual signature and for tracing)"
    )
    penalties = (
        "The fit ran on a clock scaled to the recording's tempo. At a steady tempo the penalties shrink "
        "differences in μ and σ"
        if scaled
        else "The penalties draw μ toward the value that the signature's tempo suggests and shrink "
        "differences in μ and σ"
    )
    return (
        f"The velocity of each pen stroke was resampled{' to 200 Hz' * (not scaled)} by cubic interpolation "
        f"and smoothed by a zero-phase third-order Butterworth filter at {cutoff}; movement in the air was "
        "left out. The sigma-lognormal model was fitted to each whole recording by penalised least squares "
        f"(sigstudy extractor {version}), starting from one stroke per speed peak and adding or removing "
        f"strokes until the signal-to-noise ratio just reached {settings.target_snr_db:g} dB. {penalties}, "
        "and part of a change in either appears in the other. Stroke parameters were normalised as by "
        f"Gomez-Barrero et al. (2013){_ANGLES * scaled}."
    )
