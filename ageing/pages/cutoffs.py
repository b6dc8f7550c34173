"""The table of findings at each low-pass cut-off."""

from typing import TypedDict

import pandas as pd

from ageing.methods.parameters import PARAMETERS
from ageing.wording import describe_test, format_number
from sigstudy.runs.models import Run
from sigstudy.runs.storage import load_table

_VERDICTS = ["reverses", "weakens", "holds", "only at other cut-offs"]


class Cell(TypedDict):
    estimate: str
    finding: bool


class Row(TypedDict):
    label: str
    caution: str
    verdict: str
    cells: list[Cell]


class CutoffsPage(TypedDict):
    rows: list[Row]
    left_out: list[tuple[float, int]]  # fits at each cut-off
    robust: list[str]
    fragile: list[str]


def draw(check: Run) -> CutoffsPage:
    table = load_table(check, "cutoffs")
    table["task"] = table.task if "task" in table and table.task.nunique() > 1 else ""
    by_test = table[table.verdict != ""].groupby(["task", "test", "parameter", "contrast"], sort=False)
    robust = set(table.parameter[table.verdict == "holds"])
    return CutoffsPage(
        rows=sorted((_row(test) for _, test in by_test), key=lambda row: _VERDICTS.index(row["verdict"])),
        left_out=list(load_table(check, "cutoff_fits").itertuples(index=False, name=None)),
        robust=_labels(robust),
        fragile=_labels(set(table.parameter[table.verdict.isin(["weakens", "reverses"])]) - robust),
    )


def _labels(keys: set[str]) -> list[str]:
    return [parameter.label for key, parameter in PARAMETERS.items() if key in keys]


def _row(at_cutoffs: pd.DataFrame) -> Row:
    first = at_cutoffs.iloc[0]
    margin = (at_cutoffs.ci_high - at_cutoffs.estimate).median()
    cells = [
        Cell(estimate=format_number(cell.estimate, margin, signed=True), finding=bool(cell.finding))
        for cell in at_cutoffs.itertuples()
    ]
    return Row(
        label=describe_test(first.test, first.parameter, first.contrast)
        + (first.task and f" ({first.task})"),
        caution=PARAMETERS[first.parameter].caution if first.parameter else "",
        verdict=first.verdict,
        cells=cells,
    )
