"""The page that asks whether a change is really ageing."""

from collections import defaultdict
from typing import TypedDict

from ageing.figures import validity
from ageing.methods.parameters import PARAMETERS
from ageing.pages.families import by_family
from ageing.pages.panels import Panel, make_panel
from ageing.results import Results
from ageing.wording import format_interval, format_number, format_tests
from sigstudy.results.charts import Chart


class Reliability(TypedDict):
    label: str
    unit: str
    repeats: list[dict[str, str]]  # icc, interval and sdc
    unreliable: bool


class ValidityPage(TypedDict):
    confounds: list[str]
    devices: list[str]
    no_device: int
    rates: list[int]
    reliability: list[tuple[str, list[Reliability]]]  # by family
    reliability_chart: Chart | None
    reliability_notes: list[str]
    any_unreliable: bool
    has_practice: bool


def validity_page(results: Results) -> ValidityPage | None:
    sessions, reliability = results.tables["sessions"], results.tables["reliability"]
    if sessions.empty:
        return None

    rates, families = sessions.rate_hz.dropna(), by_family(results.keys)
    return {
        "confounds": results.tables["confounds"].statement.tolist(),
        "devices": sorted(set(sessions.device) - {""}),
        "no_device": int((sessions.device == "").sum()),
        "rates": sorted({round(rates.min()), round(rates.max())}) if len(rates) else [],
        "reliability": [
            (family.label, [_reliability_row(results, key) for key in family.keys])
            for family in families
            if reliability["sem"].any()
        ],
        "reliability_chart": validity.reliability_chart(results, families)
        if reliability.icc.notna().any()
        else None,
        "reliability_notes": _reliability_notes(results),
        "any_unreliable": bool(results.analysis.unreliable),
        "has_practice": len(results.tables["within_session_curve"]) > 0,
    }


def practice_panel(results: Results, key: str) -> Panel:
    rows = format_tests("Per signature", results.tests("within_session", key))
    return make_panel(results, key, validity.practice_chart(results, key) if rows else None, rows)


def _reliability_notes(results: Results) -> list[str]:
    """Each names its measures, unless it holds for all."""
    labels = defaultdict[str, list[str]](list)
    for key in results.keys:
        for note in {repeat["note"] for repeat in results.rows("reliability", key)} - {""}:
            labels[note].append(PARAMETERS[key].label)
    return [
        note if len(measures) == len(results.keys) else f"{', '.join(measures)}: {note}"
        for note, measures in sorted(labels.items())
    ]


def _reliability_row(results: Results, key: str) -> Reliability:
    repeats = [
        {
            "icc": format_number(repeat["icc"], 0.1),
            "interval": format_interval(repeat["ci_low"], repeat["ci_high"], 0.1),
            "sdc": format_number(repeat["sdc"], repeat["sdc"]),
        }
        for repeat in results.rows("reliability", key)
    ]
    unreliable = key in results.analysis.unreliable
    return {
        "label": PARAMETERS[key].label,
        "unit": results.unit(key),
        "repeats": repeats,
        "unreliable": unreliable,
    }
