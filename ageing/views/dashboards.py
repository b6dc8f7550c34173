"""The ageing pages. `?run=` picks an analysis other than the default, and `?family=` the measures shown."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from ageing import runs
from ageing.exports import run_files
from ageing.figures.trajectories import trajectory_chart
from ageing.forms import ChoicesForm
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.options import Options
from ageing.pages import Pages, cutoffs_page, families
from ageing.pages.context import cutoff_context, run_context
from ageing.wording import describe_filters
from sigstudy.pages import posted
from sigstudy.pen.walking import natural_order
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
    "validity": "Is it really ageing?",
}
# The pages that show a family at a time: the paper's figure that each starts with, and its questions.
_BY_FAMILY = {
    "drift": (families.FIGURE_1, ["time", "spread"]),
    "groups": (families.FIGURE_2, ["group"]),
    "ages": (families.FIGURE_2, ["age"]),
}


@study_view(Right.ANALYSE)
def dashboard(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    """`name` is that of the page and of its template."""
    run, key = _chosen_run(request, access), request.GET.get("parameter", families.FIGURE_1[-1])
    if key not in PARAMETERS or request.GET.get("family") not in (None, families.PAPER, *families.FAMILIES):
        raise Http404
    query = {"run": str(run.pk)} if run and "run" in request.GET else {}
    context: dict[str, Any] = {"run": run, "query": f"?{urlencode(query)}" if query else ""}
    context |= {"tabs": _PAGES, "title": _PAGES[name]}
    if run and run.has_results:
        pages = Pages(run)
        context |= run_context(pages) | (cutoff_context(run) if name == "validity" else {})
        about, options = context["about"], context["options"]
        form = ChoicesForm(posted(request), options, about["sessions"], about["devices"])
        if form.is_valid():
            choices = runs.as_choices(Options(**form.cleaned_data))
            return redirect(
                _with_run(request, request_run(access.study, runs.ANALYSIS, choices, access.user))
            )
        context |= {"form": form, "is_default": options == runs.default_options(access.study)}
        if about["measures"] and (page := pages.page(name)):
            if name in _BY_FAMILY:
                page |= _one_family(request, pages, name, query, page.get("has_pooled", False))
            else:
                chosen = key if key in about["measures"] else about["measures"][0]
                if name == "trajectories":
                    page = _trajectories(request, pages, page, chosen)
                else:
                    page["families"] = pages.families("practice")
                lacking = chosen != key and "parameter" in request.GET
                page |= {"chosen": chosen, "lacking": PARAMETERS[key].label if lacking else ""}
            context["page"] = page
    return render(request, f"ageing/{name}.html", context)


def _one_family(
    request: HttpRequest, pages: Pages, name: str, query: dict[str, str], has_pooled: bool
) -> dict[str, Any]:
    """The family asked for, or else the first that has the parameter asked for, or else the first."""
    (figure, questions), answers = _BY_FAMILY[name], pages.about["questions"]
    offered, asked = families.selections(figure, pages.about["measures"]), request.GET.get("family")
    shown = min(offered, key=lambda each: (each.name != asked, request.GET.get("parameter") not in each.keys))
    pooled = has_pooled and "pooled" in request.GET
    found = [finding["key"] for question in questions for finding in answers[question]["findings"]]
    links = [
        {
            "selection": each,
            "url": families.link(request.path, query | ({"pooled": "1"} if pooled else {}), each.name),
            "findings": 0 if pooled else sum(key in each.keys for key in found),
        }
        for each in offered
    ]
    return {
        "families": links,
        "family": shown,
        "lacking": families.FAMILIES[asked].value
        if asked in families.FAMILIES and asked != shown.name
        else "",
        "pooled": pooled,
        "panels": pages.panels("pooled" if pooled else name, shown.keys),
        "found": {
            question: families.badges(answers[question], request.path, query) for question in questions
        },
    }


def _trajectories(request: HttpRequest, pages: Pages, visits: Any, key: str) -> dict[str, Any]:
    subject, drift = request.GET.get("subject", ""), pages.page("drift")
    return {
        "panel": pages.panels("drift", [key])[0],
        "chart": trajectory_chart(visits, pages.panels("series", [key])[0], subject),
        "confounds": drift["confounds"],
        "spread_per": drift["spread_per"],
        "families": families.labels(pages.about["measures"]),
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
