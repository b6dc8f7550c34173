"""The stored page that asks whether a change is really ageing."""

from ageing.dashboards.figures import validity
from ageing.dashboards.pages.panels import Page, make_panel
from ageing.dashboards.results import Results
from ageing.dashboards.wording import format_interval, format_number, format_tests
from ageing.methods.parameters import PARAMETERS


def validity_page(results: Results) -> Page:
    analysis = results.analysis
    if analysis.visits.empty:
        return {}

    def panel(key: str) -> Page:
        rows = format_tests("Per signature", results.tests("within_session", key))
        return make_panel(results, "practice", key, validity.practice_chart(results, key), rows)

    rates = analysis.visits.rate_hz
    return {
        "confounds": analysis.confounds.statement.tolist(),
        "devices": sorted(set(analysis.visits.device) - {""}),
        "no_device": int((analysis.visits.device == "").sum()),
        "rates": sorted({round(rates.min()), round(rates.max())}),
        "reliability": [
            _reliability_row(results, key) for key in PARAMETERS if analysis.reliability["sem"].any()
        ],
        "reliability_chart": validity.reliability_chart(results)
        if analysis.reliability.icc.notna().any()
        else None,
        "reliability_notes": sorted(set(analysis.reliability.note) - {""}),
        "sections": [{"panels": [panel(key) for key in PARAMETERS]}] if len(analysis.practice_curve) else [],
    }


def _reliability_row(results: Results, key: str) -> Page:
    table = results.analysis.reliability
    repeats = [
        {
            "icc": format_number(repeat.icc, 0.1),
            "interval": format_interval(repeat.ci_low, repeat.ci_high, 0.1),
            "sdc": format_number(repeat.sdc, repeat.sdc),
        }
        for repeat in table[table.parameter == key].itertuples()
    ]
    return {"label": PARAMETERS[key].label, "unit": results.unit(key), "repeats": repeats}
