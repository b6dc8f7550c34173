"""An ageing analysis: take the inputs, fit what is missing, compute the tables, and draw the pages."""

import pandas as pd

from ageing.methods import FitSettings, analyse, measure
from ageing.methods.statistics.results import Analysis
from ageing.models import Fit
from ageing.pages import draw_pages
from ageing.results import Results
from ageing.runs import fit_settings_of, options_of
from ageing.steps.fitting import add_fit_stage
from ageing.stored_fits import table_of
from sigstudy.pen.dataset import Dataset
from sigstudy.runs.inputs import amend_inputs, record_inputs, recorded_dataset
from sigstudy.runs.jobs import RunError, saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from sigstudy.runs.storage import INPUTS, save_table
from sigstudy.studies.dataset import study_dataset


def start_analysis(job: Job) -> None:
    table = study_dataset(job.run.study).table
    flagged = job.run.study.signatures.exclude(flags="").values_list("pk", flat=True)
    table["flagged"] = table.id.isin(list(flagged))
    with saving(job):
        record_inputs(job.run, table)
        # Forgeries and excluded signatures too, for the inspector and the export.
        add_fit_stage(job.run, table.id, fit_settings_of(job.run))
        add_stage(job.run, compute_tables, "Computing the statistics")
        add_stage(job.run, draw_figures, "Drawing figures")


def compute_tables(job: Job) -> None:
    run = job.run
    tables = dict(analyse_stored(run, recorded_dataset(run), fit_settings_of(run)).tables)
    run.summary = Results(run, Analysis(tables)).summary()
    with saving(job):
        amend_inputs(run, tables[INPUTS])
        for name, table in tables.items():
            if name != INPUTS:
                save_table(run, name, table)
        run.save(update_fields=["summary"])


def analyse_stored(run: Run, dataset: Dataset, settings: FitSettings) -> Analysis:
    """With the fits that earlier stages have stored."""
    return analyse(_measures(run, dataset, settings), options_of(run))


def _measures(run: Run, dataset: Dataset, settings: FitSettings) -> pd.DataFrame:
    fitted = table_of(Fit.objects.made_with(settings).filter(signature__study=run.study_id))
    measures = measure(dataset, settings, fitted=fitted)
    if measures.fit.isna().any():
        raise RunError("Signatures were removed while this was running. Run it again.")
    return measures


def draw_figures(job: Job) -> None:
    draw_pages(job.run)
