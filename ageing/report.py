"""Ageing's section of the report."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django.template.loader import render_to_string

from ageing.methods.statistics.choices import ChoiceError, Offered, find_variable
from ageing.methods.statistics.options import FOLDS
from ageing.pages import Pages
from ageing.pages.context import cutoff_context, run_context
from ageing.pages.families import FIGURE_2, badges
from ageing.references import REFERENCES
from ageing.runs import extractor_of, fit_settings_of, options_of, tasks_of
from ageing.wording import describe_extractor
from sigstudy.results.export import Extras
from sigstudy.runs.models import Run

if TYPE_CHECKING:
    from ageing.methods.statistics.results import Analysis

_TITLES = {"between": "By {}", "rates": "Rate of change by {}", "within": "By {}, within people"}
_PANELS_OF = {"drift": "drift", "groups": "groups", "ages": "ages", "validity": "practice"}


def report_section(run: Run, extras: Extras, analysis: "Analysis | None" = None) -> str:
    """A run that is not stored brings its `analysis`."""
    tasks = [_task(Pages(run, task, analysis)) for task in tasks_of(run)]
    by_task = [_methods_run(task) for task in tasks]
    ran = {name: any(methods[name] for methods in by_task) for name in by_task[0]}
    context = {
        "study": run.study,
        "tasks": _without_links(tasks),
        "ran": ran,
        "compared": list(
            dict.fromkeys(each["label"] for task in tasks for each in task["about"]["comparisons"])
        ),
        "covariates": _covariates(run, tasks[0]["about"]),
        "fit_method": describe_extractor(fit_settings_of(run), extractor_of(run)),
        "folds": FOLDS,
        "references": sorted(each for name, sources in REFERENCES.items() if ran[name] for each in sources),
    }
    checked = cutoff_context(run) if run.pk else {}
    return render_to_string("ageing/report.html", context | run_context(Pages(run, "", analysis)) | checked)


def _covariates(run: Run, about: dict[str, Any]) -> list[str]:
    """The labels of those that were found."""
    offered, labels = {name: Offered(*rest) for name, *rest in about["offered"]}, []
    for typed in options_of(run).adjust:
        with suppress(ChoiceError):
            labels.append(offered[find_variable(typed, offered)].label)
    return labels


def _task(pages: Pages) -> dict[str, Any]:
    about = pages.about
    shown = {name: pages.page(name) for name in (*_PANELS_OF, "compare", "people", "participants")}
    for name, panels in _PANELS_OF.items():
        if shown[name]:
            shown[name]["families"] = pages.families(panels)
    if shown["groups"] and shown["groups"]["has_pooled"]:
        shown["groups"]["pooled"] = pages.panels(
            "pooled", [key for key in FIGURE_2 if key in about["measures"]]
        )
    for variable in shown["compare"]["variables"] if shown["compare"] else ():
        variable["answers"] = [
            answer
            | {
                "found": badges(answer),
                "title": _TITLES[answer["question"]].format(variable["label"]),
                "families": pages.families("comparison", variable["name"], answer["question"]),
            }
            for answer in about["comparisons"]
            if answer["variable"] == variable["name"]
        ]
    found = {question: badges(answer) for question, answer in about["questions"].items()}
    return shown | {"name": pages.task, "about": about, "found": found, "options": options_of(pages.run)}


def _methods_run(task: dict[str, Any]) -> dict[str, bool]:
    """The methods and the references name only these."""
    about, drift = task["about"], task["drift"] or {}
    tested = {question: answer["tested"] for question, answer in about["questions"].items()}
    compared = {answer["question"] for answer in about["comparisons"] if answer["tested"]}
    ran = tested | {question: question in compared for question in ("between", "rates", "within")}
    ran |= {
        "fit": about["measures"],
        "slopes": drift.get("has_slopes"),
        "mixed_model": drift.get("has_slopes") and not about["adjusted"]["time"],
        "welch": tested["group"] and not about["adjusted"]["group"],
        "regression": compared or any(about["adjusted"].values()),
        "fitted_groups": task["groups"] and task["groups"]["fitted"],
        "first_only": any(each["first_only"] for each in (task["compare"] or {}).get("variables", ())),
        "groups_over_time": any(
            each["question"] == "within" and not each["is_number"] for each in about["comparisons"]
        ),
        "people": task["people"],
        "estimation": task["ages"] and task["ages"]["estimation"]["chart"],
        "reliability": task["validity"] and task["validity"]["reliability_chart"],
        "tests": compared or any(tested.values()),
        "age_adjusted": about["adjusted"]["age"],
        "time_adjusted": about["adjusted"]["time"],
        "poor_fits": about["poor_fits"] and task["options"].include_poor_fits,
        "partly_used": about["partly_used"],
        "flagged": about["flagged"],
    }
    return {name: bool(value) for name, value in ran.items()}


def _without_links(value: Any) -> Any:
    """A report stands alone, so its points lead nowhere."""
    if isinstance(value, dict):
        return {key: _without_links(item) for key, item in value.items() if key != "customdata"}
    return [_without_links(item) for item in value] if isinstance(value, list) else value
