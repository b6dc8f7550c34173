"""Ageing's section of the report."""

from typing import Any

from django.template.loader import render_to_string

from ageing.methods.statistics.options import FOLDS
from ageing.pages import Pages
from ageing.pages.context import cutoff_context, run_context
from ageing.pages.families import FIGURE_2, badges
from ageing.runs import extractor_of, fit_settings_of
from ageing.wording import describe_extractor
from sigstudy.results.export import Extras
from sigstudy.runs.models import Run


def report_section(run: Run, extras: Extras) -> str:
    pages = Pages(run)
    shown = {name: pages.page(name) for name in ("drift", "groups", "ages", "validity")}
    measures = pages.about["measures"]
    for name, panels in (
        ("drift", "drift"),
        ("groups", "groups"),
        ("ages", "ages"),
        ("validity", "practice"),
    ):
        if shown[name]:
            shown[name]["families"] = pages.families(panels)
    if shown["groups"] and shown["groups"]["has_pooled"]:
        shown["groups"]["pooled"] = pages.panels("pooled", [key for key in FIGURE_2 if key in measures])
    method = describe_extractor(fit_settings_of(run), extractor_of(run))
    found = {question: badges(answer) for question, answer in pages.about["questions"].items()}
    context = {"study": run.study, "fit_method": method, "folds": FOLDS, "found": found} | _without_links(
        shown
    )
    return render_to_string("ageing/report.html", context | run_context(pages) | cutoff_context(run))


def _without_links(value: Any) -> Any:
    """A report stands alone, so its points lead nowhere."""
    if isinstance(value, dict):
        return {key: _without_links(item) for key, item in value.items() if key != "customdata"}
    return [_without_links(item) for item in value] if isinstance(value, list) else value
