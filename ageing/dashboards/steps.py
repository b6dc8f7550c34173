"""What workers do for an ageing analysis: take the inputs, fit what is missing, then compute and store."""

from collections.abc import Callable

import pandas as pd

from ageing.dashboards.pages import build_pages
from ageing.dashboards.results import Results
from ageing.dashboards.runs import Settings, options_of
from ageing.dashboards.tables import result_tables
from ageing.fits.steps import add_fit_stage
from ageing.fits.store import load_summaries
from ageing.methods.settings import EXTRACTOR_VERSION
from ageing.methods.statistics.analysis import Analysis, analyse
from sigstudy.runs.artifacts import save_frame, save_json
from sigstudy.runs.inputs import amend_inputs, load_inputs, record_inputs, study_signatures
from sigstudy.runs.jobs import RunError, saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run

_DESCRIBING = [
    *("id", "number", "rate_hz", "unit", "left_out"),
    *("session_id", "session", "elapsed_days", "age", "device"),
    *("subject_id", "subject", "sex", "hand"),
]


def start_analysis(job: Job) -> None:
    take_inputs(job, [job.run.settings["fit"]], finish_analysis)


def take_inputs(job: Job, fit_settings: list[Settings], last_step: Callable[[Job], None]) -> None:
    inputs = study_signatures(job.run.study)
    inputs.loc[(inputs.left_out == "") & ~inputs.genuine.astype(bool), "left_out"] = "forgeries"
    # The default run also fits forgeries and excluded signatures, for the inspector and the export.
    to_fit = inputs.left_out != "consent withdrawn" if job.run.automatic else inputs.left_out == ""
    job.run.settings["fit"]["extractor_version"] = EXTRACTOR_VERSION  # A rerun may follow an upgrade.
    with saving(job):
        job.run.save(update_fields=["settings"])
        record_inputs(job.run, inputs)
        for settings in fit_settings:
            add_fit_stage(job.run, inputs.id[to_fit], settings)
        add_stage(job.run, last_step, "Computing the statistics")


def analyse_inputs(run: Run, fit_settings: Settings) -> Analysis:
    return analyse(_summaries(run, fit_settings), options_of(run))


def _summaries(run: Run, fit_settings: Settings) -> pd.DataFrame:
    fits = load_summaries(run.study, fit_settings)
    inputs = load_inputs(run, _DESCRIBING).query("left_out == ''")
    summaries = inputs.merge(fits, on="id", how="left")
    if summaries.fit.isna().any():
        raise RunError("Signatures were removed while this was running. Run it again.")
    return summaries.rename(columns={"elapsed_days": "day", "number": "order"})


def finish_analysis(job: Job) -> None:
    run = job.run
    results = Results(run, analyse_inputs(run, run.settings["fit"]))
    pages, tables = build_pages(results), result_tables(results.analysis)
    run.summary, reasons = results.summary(), results.analysis.signatures.set_index("id").left_out
    del results  # makes room for the inputs of a large study
    inputs = load_inputs(run)
    inputs["left_out"] += reasons.reindex(inputs.id, fill_value="").to_numpy()
    with saving(job):
        amend_inputs(run, inputs)
        for name, page in pages.items():
            save_json(run, name, page)
        for file, table in tables.items():
            save_frame(run, file, table)
        run.save(update_fields=["summary"])
