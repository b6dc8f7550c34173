"""The ageing analysis in a study's export and report."""

from collections.abc import Iterator
from typing import Any

from django.template.loader import render_to_string

from ageing.dashboards.runs import ANALYSIS
from ageing.dashboards.stored import cutoff_context, may_export, result_files, run_context
from ageing.fits.settings import describe_extractor
from ageing.methods.statistics.options import FOLDS
from sigstudy.results.tables import Table
from sigstudy.runs.artifacts import load_json
from sigstudy.runs.lifecycle import latest_default_run
from sigstudy.studies.models import Study


def default_files(study: Study, with_ink: bool) -> Iterator[Table]:
    run = latest_default_run(study, ANALYSIS)
    if run and may_export(run):
        yield from result_files(run)


def report_section(study: Study, with_ink: bool) -> str:
    run = latest_default_run(study, ANALYSIS)
    if not (run and may_export(run)):
        return ""
    pages = {name: _without_links(load_json(run, name)) for name in ("drift", "groups", "ages", "validity")}
    context = {"study": study, "fit_method": describe_extractor(run.settings["fit"]), "folds": FOLDS}
    return render_to_string("ageing/report.html", context | pages | run_context(run) | cutoff_context(run))


def _without_links(value: Any) -> Any:
    """A report stands alone, so its points lead nowhere."""
    if isinstance(value, dict):
        return {key: _without_links(item) for key, item in value.items() if key != "customdata"}
    return [_without_links(item) for item in value] if isinstance(value, list) else value
