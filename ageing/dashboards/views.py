"""The ageing pages. They show what a worker stored; `?run=` picks an analysis other than the default."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_POST

from ageing.dashboards import runs
from ageing.dashboards.figures.trajectories import trajectory_chart
from ageing.dashboards.forms import ChoicesForm
from ageing.dashboards.stored import cutoff_context, has_results, may_export, result_files, run_context
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.options import Options
from sigstudy.pages import posted
from sigstudy.pen.walking import natural_order
from sigstudy.results.export import zip_response
from sigstudy.runs.artifacts import load_json
from sigstudy.runs.lifecycle import latest_default_run
from sigstudy.runs.models import Run
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Subject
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
    """`name` is that of the stored page and of its template."""
    run, key = _chosen_run(request, access), request.GET.get("parameter", "n_strokes")
    if key not in PARAMETERS:
        raise Http404
    context: dict[str, Any] = {"run": run, "query": f"?run={run.pk}" if run and "run" in request.GET else ""}
    context |= {"tabs": _PAGES, "title": _PAGES[name], "chosen": key}
    if run and has_results(run):
        context |= run_context(run) | (cutoff_context(run) if name == "validity" else {})
        about = context["about"]
        form = ChoicesForm(posted(request), context["options"], about["sessions"], about["devices"])
        if form.is_valid():
            choices = runs.stored_choices(Options(**form.cleaned_data))
            settings = runs.analysis_settings(access.study, choices)
            wanted = runs.request_run(access.study, runs.ANALYSIS, settings, access.user)
            return redirect(_with_run(request, wanted))
        context |= {"form": form, "is_default": run.settings["choices"] == runs.default_choices(access.study)}
        context["page"] = _trajectories(request, run, key) if name == "trajectories" else load_json(run, name)
    return render(request, f"ageing/{name}.html", context)


def _trajectories(request: HttpRequest, run: Run, key: str) -> dict[str, Any]:
    drift = load_json(run, "drift")
    if not drift:
        return {}
    visits, subject = load_json(run, "trajectories"), request.GET.get("subject", "")
    return {
        "panel": next(
            panel for section in drift["sections"] for panel in section["panels"] if panel["key"] == key
        ),
        "chart": trajectory_chart(visits, load_json(run, f"trajectories/{key}"), subject),
        "confounds": drift["confounds"],
        "parameters": PARAMETERS,
        "subjects": sorted(set(visits["subject"]), key=natural_order),
        "subject": subject,
    }


@study_view(Right.ANALYSE)
def run_results(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    """Where a link to a run's results leads."""
    run = get_object_or_404(access.study.runs, pk=run_id, kind__in=[runs.ANALYSIS, runs.CUTOFF_CHECK])
    if run.kind == runs.ANALYSIS:
        return redirect(f"{reverse('ageing:drift', args=[run.study_id])}?run={run.pk}")
    cutoffs = load_json(run, "cutoffs") if has_results(run) else None
    return render(
        request,
        "ageing/cutoff_check.html",
        {"check": run, "cutoffs": cutoffs, "filters": runs.describe_filters(runs.options_of(run))},
    )


@study_view(Right.ANALYSE)
@require_POST
def check_cutoffs(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = _analysis(access, run_id)
    settings = runs.cutoff_check_settings(runs.analysis_settings(access.study, run.settings["choices"]))
    check = runs.request_run(access.study, runs.CUTOFF_CHECK, settings, access.user)
    if check != runs.cutoff_check_of(run):  # It takes today's data, so it is no part of an outdated run.
        return redirect(check)
    return redirect(f"{reverse('ageing:validity', args=[run.study_id])}?run={run.pk}#cutoffs")


@study_view(Right.ANALYSE)
@require_POST
def make_default(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    runs.make_default(_analysis(access, run_id), access.user)
    messages.success(request, "The dashboards, the export and the report now use these choices.")
    return redirect("ageing:drift", access.study.pk)


@study_view(Right.ANALYSE)
@require_POST
def tables(request: HttpRequest, access: Access, run_id: int) -> HttpResponseBase:
    run = _analysis(access, run_id)
    if not may_export(run):
        messages.error(request, "This analysis is unfinished, or holds a subject who has since withdrawn.")
        return redirect(run)
    audit(access.study, access.user, "export", f"tables of run {run.pk}")
    return zip_response(access.study, result_files(run), [run], f"ageing-run-{run.pk}.zip")


def overview_panel(request: HttpRequest, access: Access) -> str:
    run = latest_default_run(access.study, runs.ANALYSIS) if Right.ANALYSE in access.rights else None
    if run is None:
        return ""
    context = {"run": run, "filters": runs.describe_filters(runs.options_of(run))}
    return render_to_string("ageing/overview_panel.html", context, request)


def subject_panel(request: HttpRequest, access: Access, subject: Subject) -> str:
    if Right.ANALYSE not in access.rights or subject.sessions.count() < 2:
        return ""
    return render_to_string(
        "ageing/subject_panel.html", {"subject": subject, "parameters": PARAMETERS}, request
    )


def _analysis(access: Access, run_id: int) -> Run:
    return get_object_or_404(access.study.runs, pk=run_id, kind=runs.ANALYSIS)


def _chosen_run(request: HttpRequest, access: Access) -> Run | None:
    if "run" not in request.GET:
        return latest_default_run(access.study, runs.ANALYSIS)
    try:
        return _analysis(access, int(request.GET["run"]))
    except ValueError:
        raise Http404 from None


def _with_run(request: HttpRequest, run: Run) -> str:
    query = request.GET.copy()
    query["run"] = str(run.pk)
    return f"{request.path}?{query.urlencode()}"
