"""The ageing analysis in a study's export and report."""

from collections.abc import Iterator
from typing import Any

from django.template.loader import render_to_string

from ageing.dashboards import codebook
from ageing.dashboards.runs import cutoff_check_of, exportable_run
from ageing.dashboards.views import run_context
from ageing.fits.settings import describe_extractor
from ageing.methods.statistics.options import FOLDS
from sigstudy.results.tables import Table
from sigstudy.runs.artifacts import load_json
from sigstudy.runs.models import Run
from sigstudy.studies.models import Study


def result_files(study: Study, with_ink: bool) -> Iterator[Table]:
    if run := exportable_run(study):
        for name, file in codebook.FILES.items():
            yield _table(run, name, file)
        if (check := cutoff_check_of(run)) and check.state == Run.State.DONE:
            yield _table(check, "cutoffs.csv", codebook.CUTOFFS)


def _table(run: Run, name: str, file: codebook.File) -> Table:
    columns = load_json(run, name)
    described = codebook.describe_columns(file, list(columns))
    return Table(name, file.description, described, zip(*columns.values(), strict=True))


def report_section(study: Study, with_ink: bool) -> str:
    run = exportable_run(study)
    if run is None:
        return ""
    pages = {name: _without_links(load_json(run, name)) for name in ("drift", "groups", "ages", "validity")}
    context = {"study": study, "fit_method": describe_extractor(run.settings["fit"]), "folds": FOLDS}
    return render_to_string("ageing/report.html", context | pages | run_context(run, with_cutoffs=True))


def _without_links(value: Any) -> Any:
    """A report stands alone, so its points lead nowhere."""
    if isinstance(value, dict):
        return {key: _without_links(item) for key, item in value.items() if key != "customdata"}
    return [_without_links(item) for item in value] if isinstance(value, list) else value
