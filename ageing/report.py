"""Ageing's section of the report."""

from typing import Any

from django.template.loader import render_to_string

from ageing.methods.statistics.options import FOLDS
from ageing.pages import page
from ageing.pages.context import cutoff_context, run_context
from ageing.runs import fit_settings_of
from ageing.wording import describe_extractor
from sigstudy.results.export import Extras
from sigstudy.runs.models import Run


def report_section(run: Run, extras: Extras) -> str:
    pages = {name: _without_links(page(run, name)) for name in ("drift", "groups", "ages", "validity")}
    method = describe_extractor(fit_settings_of(run), run.settings["fit"]["extractor_version"])
    context = {"study": run.study, "fit_method": method, "folds": FOLDS}
    return render_to_string("ageing/report.html", context | pages | run_context(run) | cutoff_context(run))


def _without_links(value: Any) -> Any:
    """A report stands alone, so its points lead nowhere."""
    if isinstance(value, dict):
        return {key: _without_links(item) for key, item in value.items() if key != "customdata"}
    return [_without_links(item) for item in value] if isinstance(value, list) else value
