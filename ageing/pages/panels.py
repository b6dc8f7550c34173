"""A panel is one parameter’s chart with its tests. Pages are made of them."""

from collections.abc import Iterable
from typing import TypedDict

from ageing.methods.parameters import PARAMETERS
from ageing.results import Results
from ageing.wording import WordedTest
from sigstudy.pen.walking import natural_order
from sigstudy.results.charts import Chart


class Member(TypedDict):
    subject: str
    link: str


class Panel(TypedDict):
    key: str
    label: str
    unit: str
    description: str
    chart: Chart | None
    rows: list[WordedTest]
    spread: list[WordedTest]  # the tests of its variability
    notes: list[str]  # why rows have no test, and what they leave out
    caution: str
    primary: bool
    warnings: list[str]  # what this study itself shows


def make_panel(
    results: Results,
    key: str,
    chart: Chart | None,
    rows: list[WordedTest],
    spread: list[WordedTest] | None = None,
) -> Panel:
    parameter, spread = results.analysis.parameter(key), spread or []
    notes = [row["note"] for row in rows + spread]
    notes += [f"† No finding. {row['withheld']}" for row in rows if row["withheld"]]
    if rows and not any(row["n"] for row in rows):
        chart, rows, notes = None, [], ["No subject has the values that this needs."]
    if (why := PARAMETERS[key].untested) and not all(notes):
        notes.append(f"Only the release that made this analysis tested it. {why}")
    return {
        "key": key,
        "label": parameter.label,
        "unit": results.unit(key),
        "description": parameter.description,
        "chart": chart,
        "rows": rows,
        "spread": spread,
        "notes": [note for note in dict.fromkeys(notes) if note],
        "primary": any(row["primary"] for row in rows),
        "caution": parameter.caution,
        "warnings": results.warnings(key),
    }


def confound_statements(results: Results, question: str) -> list[str]:
    return [confound["statement"] for confound in results.confounds(question)]


def members_of(results: Results, codes: Iterable[str]) -> list[Member]:
    return [
        {"subject": code, "link": results.subject_links[code]} for code in sorted(codes, key=natural_order)
    ]
