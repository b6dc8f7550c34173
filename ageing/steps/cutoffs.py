"""The same analysis at other low-pass cut-offs, to show which findings depend on the filter."""

from dataclasses import replace

import pandas as pd

from ageing.methods import FitSettings
from ageing.methods.measuring import named_apart
from ageing.methods.statistics import eligibility
from ageing.methods.statistics.robustness import compare_cutoffs
from ageing.pages import cutoffs_page
from ageing.runs import fit_settings_of, options_of
from ageing.steps.analysis import analyse_stored, record_dataset
from ageing.steps.fitting import add_fit_stage
from sigstudy.runs.inputs import recorded_dataset
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from sigstudy.runs.storage import save_table
from sigstudy.studies.dataset import study_dataset


def start_check(job: Job) -> None:
    dataset = named_apart(study_dataset(job.run.study))
    table = dataset.table
    table.loc[(table.left_out == "") & ~table.genuine, "left_out"] = "forgeries"
    with saving(job):
        record_dataset(job.run, dataset)
        for settings in _fit_settings(job.run):
            add_fit_stage(job.run, table.id[table.left_out == ""], settings)
        add_stage(job.run, compute_tables, "Computing the statistics")
        add_stage(job.run, draw_table, "Finishing")


def compute_tables(job: Job) -> None:
    run, tests, bad_fits = job.run, {}, []
    dataset = recorded_dataset(run)
    dataset = replace(dataset, table=dataset.table[dataset.table.left_out == ""])
    for settings in _fit_settings(run):
        analysis = analyse_stored(run, dataset, settings)
        tests[settings.cutoff_hz] = analysis.tests
        left_out = eligibility.unfitted(
            eligibility.bad_fits(analysis.tables["inputs"]), options_of(run)
        ).sum()
        bad_fits.append((settings.cutoff_hz, left_out))
        del analysis  # makes room for the next
    table = compare_cutoffs(tests, fit_settings_of(run).cutoff_hz)
    verdicts = table.drop_duplicates(["task", "test", "parameter", "contrast"]).verdict
    findings = verdicts.isin(["holds", "weakens", "reverses"])
    run.summary = {"findings": int(findings.sum()), "hold": int((verdicts == "holds").sum())}
    with saving(job):
        save_table(run, "cutoffs", table)
        save_table(run, "cutoff_fits", pd.DataFrame(bad_fits, columns=["cutoff_hz", "left_out"]))
        run.save(update_fields=["summary"])


def draw_table(job: Job) -> None:
    cutoffs_page(job.run)


def _fit_settings(run: Run) -> list[FitSettings]:
    return [replace(fit_settings_of(run), cutoff_hz=cutoff) for cutoff in run.settings["cutoffs_hz"]]
