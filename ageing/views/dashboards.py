"""The ageing pages. `?run=` picks an analysis other than the default."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from ageing import runs
from ageing.exports import result_files
from ageing.figures.trajectories import trajectory_chart
from ageing.forms import ChoicesForm
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.options import Options
from ageing.pages import cutoffs_page, page
from ageing.pages.context import cutoff_context, run_context
from ageing.wording import describe_filters
from sigstudy.pages import posted
from sigstudy.pen.walking import natural_order
from sigstudy.results.export import log_export, zip_response
from sigstudy.runs.models import Run
from sigstudy.runs.rules import default_run, request_run
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right

_PAGES = {
    "drift": "Drift",
    "trajectories": "Trajectories",
    "groups": "Age groups",
    "ages": "Age trend and estimation",
    "validity": "Is it really ageing?",
}


@study_view(Right.ANALYSE)
def dashboard(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    """`name` is that of the page and of its template."""
    run, key = _chosen_run(request, access), request.GET.get("parameter", "n_strokes")
    if key not in PARAMETERS:
        raise Http404
    context: dict[str, Any] = {"run": run, "query": f"?run={run.pk}" if run and "run" in request.GET else ""}
    context |= {"tabs": _PAGES, "title": _PAGES[name], "chosen": key}
    if run and run.has_results:
        context |= run_context(run) | (cutoff_context(run) if name == "validity" else {})
        about, options = context["about"], context["options"]
        form = ChoicesForm(posted(request), options, about["sessions"], about["devices"])
        if form.is_valid():
            choices = runs.as_choices(Options(**form.cleaned_data))
            return redirect(
                _with_run(request, request_run(access.study, runs.ANALYSIS, choices, access.user))
            )
        key = context["chosen"] = key if key in about["measures"] else about["measures"][0]
        context |= {"form": form, "is_default": options == runs.default_options(access.study)}
        context["page"] = _trajectories(request, run, key) if name == "trajectories" else page(run, name)
    return render(request, f"ageing/{name}.html", context)


def _trajectories(request: HttpRequest, run: Run, key: str) -> dict[str, Any] | None:
    if not (drift := page(run, "drift")):
        return None
    visits, subject = page(run, "trajectories"), request.GET.get("subject", "")
    panels = {panel["key"]: panel for section in drift["sections"] for panel in section["panels"]}
    return {
        "panel": panels[key],
        "chart": trajectory_chart(visits, page(run, "series", key), subject),
        "confounds": drift["confounds"],
        "parameters": panels,
        "subjects": sorted(set(visits["subject"]), key=natural_order),
        "subject": subject,
    }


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
    return redirect("ageing:drift", access.study.pk)


@study_view(Right.ANALYSE, locks=False)
@require_POST
def tables(request: HttpRequest, access: Access, run_id: int) -> HttpResponseBase:
    run = _analysis(access, run_id)
    if not run.has_results:
        return redirect(run)
    log_export([run], access.user, f"tables of run {run.pk}")
    return zip_response(access.study, result_files(run), [run], f"ageing-run-{run.pk}.zip")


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
