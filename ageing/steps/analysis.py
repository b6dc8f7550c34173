"""An ageing analysis: take the inputs, fit what is missing, compute the tables, and draw the pages."""

import pandas as pd

from ageing.methods import FitSettings, measure
from ageing.methods.measuring import named_apart
from ageing.methods.statistics.analysis import analyse_as_far_as_possible
from ageing.methods.statistics.results import Analysis
from ageing.models import Fit
from ageing.pages import draw_pages
from ageing.results import summary_of
from ageing.runs import fit_settings_of, options_of
from ageing.steps.fitting import add_fit_stage
from ageing.stored_fits import table_of
from sigstudy.pen.dataset import Dataset
from sigstudy.runs.inputs import amend_inputs, record_inputs, recorded_dataset
from sigstudy.runs.jobs import RunError, saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from sigstudy.runs.storage import INPUTS, save_table
from sigstudy.runs.variables import record_variables, variables_of_run
from sigstudy.studies.dataset import study_dataset


def start_analysis(job: Job) -> None:
    dataset = named_apart(study_dataset(job.run.study))
    table = dataset.table
    flagged = job.run.study.signatures.exclude(flags="").values_list("pk", flat=True)
    table["flagged"] = table.id.isin(list(flagged))
    with saving(job):
        record_dataset(job.run, dataset)
        # Forgeries and excluded signatures too, for the inspector and the export.
        add_fit_stage(job.run, table.id, fit_settings_of(job.run))
        add_stage(job.run, compute_tables, "Computing the statistics")
        add_stage(job.run, draw_figures, "Drawing figures")


def record_dataset(run: Run, dataset: Dataset) -> None:
    record_inputs(run, dataset.table)
    record_variables(run, dataset.variables.values())


def compute_tables(job: Job) -> None:
    run = job.run
    tables = dict(analyse_stored(run, recorded_dataset(run), fit_settings_of(run)).tables)
    run.summary = summary_of(run, Analysis(tables))
    with saving(job):
        amend_inputs(run, tables[INPUTS])
        for name, table in tables.items():
            if name != INPUTS:
                save_table(run, name, table)
        run.save(update_fields=["summary"])


def analyse_stored(run: Run, dataset: Dataset, settings: FitSettings) -> Analysis:
    """With the fits that earlier stages have stored."""
    return analyse_as_far_as_possible(
        _measures(run, dataset, settings), options_of(run), variables_of_run(run)
    )


def _measures(run: Run, dataset: Dataset, settings: FitSettings) -> pd.DataFrame:
    fitted = table_of(Fit.objects.made_with(settings).filter(signature__study=run.study_id))
    measures = measure(dataset, settings, fitted=fitted)
    if measures.fit.isna().any():
        raise RunError("Signatures were removed while this was running. Run it again.")
    return measures


def draw_figures(job: Job) -> None:
    draw_pages(job.run)
