"""The same analysis at other low-pass cut-offs, to show which findings depend on the filter."""

from collections import Counter
from typing import Any

import pandas as pd

from ageing.dashboards.steps import analyse_inputs, take_inputs
from ageing.dashboards.wording import describe_test, format_number
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.robustness import compare_cutoffs
from sigstudy.runs.artifacts import save_frame, save_json
from sigstudy.runs.jobs import saving
from sigstudy.runs.models import Job, Run

_VERDICTS = ["reverses", "weakens", "holds", "only at other cut-offs"]


def start_check(job: Job) -> None:
    take_inputs(job, list(_fit_settings(job.run).values()), finish_check)


def finish_check(job: Job) -> None:
    run, tests, left_out = job.run, {}, []
    for cutoff, settings in _fit_settings(run).items():
        analysis = analyse_inputs(run, settings)
        tests[cutoff] = analysis.tests
        left_out.append((cutoff, analysis.signatures.left_out.isin(["poor fit", "failed fit"]).sum()))
        del analysis  # makes room for the next
    table = compare_cutoffs(tests, run.settings["fit"]["cutoff_hz"])
    by_test = table[table.verdict != ""].groupby(["test", "parameter", "contrast"], sort=False)
    rows = sorted((_row(test) for _, test in by_test), key=lambda row: _VERDICTS.index(row["verdict"]))
    robust = set(table.parameter[table.verdict == "holds"])
    fragile = set(table.parameter[table.verdict.isin(["weakens", "reverses"])]) - robust
    page = {"rows": rows, "left_out": left_out, "robust": _labels(robust), "fragile": _labels(fragile)}
    counts = Counter(row["verdict"] for row in rows)
    run.summary = {"findings": len(rows) - counts["only at other cut-offs"], "hold": counts["holds"]}
    with saving(job):
        save_json(run, "cutoffs", page)
        save_frame(run, "cutoffs.csv", table)
        run.save(update_fields=["summary"])


def _fit_settings(run: Run) -> dict[float, dict[str, Any]]:
    return {cutoff: run.settings["fit"] | {"cutoff_hz": cutoff} for cutoff in run.settings["cutoffs_hz"]}


def _labels(keys: set[str]) -> list[str]:
    return [parameter.label for key, parameter in PARAMETERS.items() if key in keys]


def _row(at_cutoffs: pd.DataFrame) -> dict[str, Any]:
    first = at_cutoffs.iloc[0]
    margin = (at_cutoffs.ci_high - at_cutoffs.estimate).median()
    cells = [
        {"estimate": format_number(cell.estimate, margin, signed=True), "finding": bool(cell.finding)}
        for cell in at_cutoffs.itertuples()
    ]
    label = describe_test(first.test, first.parameter, first.contrast)
    return {"label": label, "verdict": first.verdict, "cells": cells}
