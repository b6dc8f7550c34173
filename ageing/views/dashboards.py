"""The ageing pages. `?run=` picks an analysis, `?task=` the task, and `?family=` the measures."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from ageing import runs
from ageing.exports import run_files
from ageing.forms import ChoicesForm, CompareForm
from ageing.methods.parameters import PARAMETERS
from ageing.pages import Pages, cutoffs_page, families
from ageing.pages.context import cutoff_context, run_context
from ageing.views.contents import CONTENTS, Visit
from ageing.wording import describe_filters
from sigstudy.pages import posted
from sigstudy.results.export import Extras, log_export, zip_response
from sigstudy.runs.models import Run
from sigstudy.runs.rules import default_run, request_run
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right

_PAGES = {
    "drift": "Drift",
    "trajectories": "Trajectories",
    "groups": "Age groups",
    "ages": "Age trend and estimation",
    "compare": "Compare",
    "people": "Who changes",
    "participants": "Participants",
    "validity": "Is it really ageing?",
}


@study_view(Right.ANALYSE)
def dashboard(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    """`name` is that of the page and of its template."""
    run, asked = _chosen_run(request, access), request.GET
    if asked.get("parameter", "") not in ("", *PARAMETERS) or asked.get("family") not in (
        None,
        families.PAPER,
        *families.FAMILIES,
    ):
        raise Http404
    query = {"run": str(run.pk)} if run and "run" in asked else {}
    context: dict[str, Any] = {"run": run, "tabs": _PAGES, "title": _PAGES[name]}
    if run and "task" in asked:
        query["task"] = asked["task"]
    context["query"] = f"?{urlencode(query)}" if query else ""
    if run and run.has_results:
        known = asked.get("task") in runs.tasks_of(run)
        pages = Pages(run, asked["task"] if known else "")
        context |= run_context(pages) | (cutoff_context(run) if name == "validity" else {})
        about, options = context["about"], context["options"]
        form = (CompareForm if name == "compare" else ChoicesForm)(posted(request), options, about)
        if form.is_valid():
            choices = runs.as_choices(replace(options, **form.cleaned_data))
            return redirect(
                _with_run(request, request_run(access.study, runs.ANALYSIS, choices, access.user))
            )
        context |= {
            "form": form,
            "is_default": runs.as_choices(options) == runs.default_choices(access.study),
        }
        context |= {
            "task": pages.task,
            "tasks": pages.tasks,
            "no_such_task": "" if known else asked.get("task"),
        }
        if about["measures"] and (page := pages.page(name)):
            context["page"] = page | CONTENTS[name](Visit(request, pages, query), page)
    return render(request, f"ageing/{name}.html", context)


@study_view(Right.ANALYSE)
def run_results(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    """Where a link to a run's results leads."""
    run = get_object_or_404(access.study.runs, pk=run_id, kind__in=[runs.ANALYSIS, runs.CUTOFF_CHECK])
    if run.kind == runs.ANALYSIS:
        return redirect(f"{reverse('ageing:drift', args=[run.study_id])}?run={run.pk}")
    cutoffs = cutoffs_page(run) if run.has_results else None
    return render(
        request,
        "ageing/cutoff_check.html",
        {"check": run, "cutoffs": cutoffs, "filters": describe_filters(runs.options_of(run))},
    )


@study_view(Right.ANALYSE)
@require_POST
def check_cutoffs(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = _analysis(access, run_id)
    check = request_run(access.study, runs.CUTOFF_CHECK, runs.as_choices(runs.options_of(run)), access.user)
    if check != runs.cutoff_check_of(run):  # It takes today's data, so it is no part of an outdated run.
        return redirect(check)
    return redirect(f"{reverse('ageing:validity', args=[run.study_id])}?run={run.pk}#cutoffs")


@study_view(Right.ANALYSE)
@require_POST
def make_default(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = _analysis(access, run_id)
    if not run.has_results:
        return redirect(run)
    runs.make_default(run, access.user)
    messages.success(request, "The dashboards, the export and the report now use these choices.")
    return redirect("ageing:compare" if runs.options_of(run).compare else "ageing:drift", access.study.pk)


@study_view(Right.ANALYSE, locks=False)
@require_POST
def tables(request: HttpRequest, access: Access, run_id: int) -> HttpResponseBase:
    run = _analysis(access, run_id)
    if not run.has_results:
        return redirect(run)
    log_export([run], access.user, f"tables of run {run.pk}")
    return zip_response(access.study, run_files(run, Extras()), [run], f"ageing-run-{run.pk}.zip")


def _analysis(access: Access, run_id: int) -> Run:
    return get_object_or_404(access.study.runs, pk=run_id, kind=runs.ANALYSIS)


def _chosen_run(request: HttpRequest, access: Access) -> Run | None:
    if "run" not in request.GET:
        return default_run(access.study, runs.ANALYSIS)
    try:
        return _analysis(access, int(request.GET["run"]))
    except ValueError:
        raise Http404 from None


def _with_run(request: HttpRequest, run: Run) -> str:
    query = request.GET.copy()
    query["run"] = str(run.pk)
    return f"{request.path}?{query.urlencode()}"
