"""The page that asks whether a change is really ageing."""

from typing import TypedDict

from ageing.figures import validity
from ageing.methods.parameters import PARAMETERS
from ageing.pages.panels import Panel, Section, make_panel
from ageing.results import Results
from ageing.wording import format_interval, format_number, format_tests
from sigstudy.results.charts import Chart


class Reliability(TypedDict):
    label: str
    unit: str
    repeats: list[dict[str, str]]  # icc, interval and sdc


class ValidityPage(TypedDict):
    confounds: list[str]
    devices: list[str]
    no_device: int
    rates: list[int]
    reliability: list[Reliability]
    reliability_chart: Chart | None
    reliability_notes: list[str]
    sections: list[Section]


def validity_page(results: Results) -> ValidityPage | None:
    sessions, reliability = results.tables["sessions"], results.tables["reliability"]
    if sessions.empty:
        return None

    def panel(key: str) -> Panel:
        rows = format_tests("Per signature", results.tests("within_session", key))
        return make_panel(results, "practice", key, validity.practice_chart(results, key), rows)

    rates = sessions.rate_hz
    return {
        "confounds": results.tables["confounds"].statement.tolist(),
        "devices": sorted(set(sessions.device) - {""}),
        "no_device": int((sessions.device == "").sum()),
        "rates": sorted({round(rates.min()), round(rates.max())}),
        "reliability": [_reliability_row(results, key) for key in results.keys if reliability["sem"].any()],
        "reliability_chart": validity.reliability_chart(results) if reliability.icc.notna().any() else None,
        "reliability_notes": sorted(set(reliability.note) - {""}),
        "sections": [{"title": "", "panels": [panel(key) for key in results.keys]}]
        if len(results.tables["within_session_curve"])
        else [],
    }


def _reliability_row(results: Results, key: str) -> Reliability:
    table = results.tables["reliability"]
    repeats = [
        {
            "icc": format_number(repeat.icc, 0.1),
            "interval": format_interval(repeat.ci_low, repeat.ci_high, 0.1),
            "sdc": format_number(repeat.sdc, repeat.sdc),
        }
        for repeat in table[table.parameter == key].itertuples()
    ]
    return {"label": PARAMETERS[key].label, "unit": results.unit(key), "repeats": repeats}
