"""A panel is one parameter’s chart with its tests. Pages are made of them."""

from collections.abc import Callable
from typing import TypedDict

from ageing.methods.parameters import PARAMETERS
from ageing.results import Results
from ageing.wording import WordedTest
from sigstudy.results.charts import Chart

# The parameters of the ageing paper's two figures.
FIGURE_1 = ["d_norm", "delta_t0", "mu", "sigma", "theta_d", "theta_f", "n_strokes"]
FIGURE_2 = [*FIGURE_1, "snr_db", "snr_per_stroke"]
_CAUTIONS = {
    "mu": "μ and σ move together, so they are not independent evidence.",
    "sigma": "A change in μ also shows here.",
    "snr_db": "Fitting stops at a target, so compare people by SNR at fixed budget.",
    "snr_per_stroke": "It mostly repeats 1/N.",
}


class Panel(TypedDict):
    key: str
    label: str
    unit: str
    description: str
    chart: Chart
    rows: list[WordedTest]
    notes: list[str]  # of the rows
    omissions: list[str]  # what the rows leave out
    practice: bool  # it changes over time, and within a session too


class Section(TypedDict):
    title: str
    panels: list[Panel]


def make_panel(results: Results, question: str, key: str, chart: Chart, rows: list[WordedTest]) -> Panel:
    omissions = []
    if key == "size" and (others := results.sizes_in_other_units):
        omissions.append(f"Sizes are in {results.unit(key)}; {others:,} in another unit are left out.")
    return {
        "key": key,
        "label": PARAMETERS[key].label,
        "unit": results.unit(key),
        "description": f"{PARAMETERS[key].description} {_CAUTIONS.get(key, '')}",
        "chart": chart,
        "rows": rows,
        "notes": list(dict.fromkeys(row["note"] for row in rows if row["note"])),
        "omissions": omissions,
        "practice": question == "time" and all(results.direction(each, key) for each in ("time", "practice")),
    }


def make_sections(results: Results, papers: list[str], panel: Callable[[str], Panel]) -> list[Section]:
    own, further = ([panel(key) for key in results.keys if (key in papers) == side] for side in (True, False))
    return [
        {"title": "Parameters of Gomez-Barrero et al. (2013)", "panels": own},
        {"title": "Further measures", "panels": further},
    ]


def confound_statements(results: Results, question: str) -> list[str]:
    return [confound["statement"] for confound in results.confounds(question)]
