"""Reading what workers stored of an analysis, for pages, downloads and the report."""

from collections.abc import Iterator
from typing import Any

from ageing.dashboards import codebook, runs
from sigstudy.results.tables import Table
from sigstudy.runs.artifacts import load_json
from sigstudy.runs.models import Run


def has_results(run: Run) -> bool:
    return run.state == Run.State.DONE and not run.erased


def may_export(run: Run) -> bool:
    """Not once someone who took part has withdrawn consent."""
    return has_results(run) and not run.study.subjects.filter(withdrawn_at__gte=run.created_at).exists()


def run_context(run: Run) -> dict[str, Any]:
    """What any page or report says about a finished analysis."""
    options = runs.options_of(run)
    return {
        "run": run,
        "about": load_json(run, "about"),
        "options": options,
        "filters": runs.describe_filters(options),
    }


def cutoff_context(run: Run) -> dict[str, Any]:
    check = runs.cutoff_check_of(run)
    return {
        "cutoffs_hz": runs.cutoff_check_settings(run.settings)["cutoffs_hz"],
        "check": check,
        "cutoffs": load_json(check, "cutoffs") if check and has_results(check) else None,
    }


def result_files(run: Run) -> Iterator[Table]:
    for name, file in codebook.FILES.items():
        yield _table(run, name, file)
    if (check := runs.cutoff_check_of(run)) and has_results(check):
        yield _table(check, "cutoffs.csv", codebook.CUTOFFS)


def _table(run: Run, name: str, file: codebook.File) -> Table:
    columns = load_json(run, name)
    described = codebook.describe_columns(file, list(columns))
    return Table(name, file.description, described, zip(*columns.values(), strict=True))
