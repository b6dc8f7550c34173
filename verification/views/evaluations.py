"""Starting evaluations, comparing them and taking their scores away."""

from dataclasses import asdict
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from sigstudy.pages import paginate, posted
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.results.export import log_export, zip_response
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from sigstudy.studies.tasks import tasks_of, worth_showing
from verification.evaluation_forms import EvaluationForm
from verification.exports import result_files
from verification.figures.rates import curve_charts, series_of
from verification.methods import Design
from verification.methods.catalogue import MATCHERS, PROTOCOLS
from verification.methods.installed import all_matchers
from verification.pages.rate_table import rate_table
from verification.results import Evaluation
from verification.runs import EVALUATION, request_evaluation
from verification.views.common import find_evaluation

_MOST_COMPARED = 6


@study_view(Right.ANALYSE)
def evaluations(request: HttpRequest, access: Access) -> HttpResponse:
    default = Evaluation.latest(access.study)
    initial = asdict(default.design if default else Design()) | {"matchers": list(MATCHERS)}
    tasks = tasks_of(access.study)
    offered = list(tasks) if worth_showing(tasks) else [SIGNATURE]
    form = EvaluationForm(posted(request), request.FILES or None, access.study, offered, initial)
    if form.is_valid():
        matchers, design, listed = (form.cleaned_data[name] for name in ("matchers", "design", "listed"))
        if listed:
            from verification.lists import request_listed

            return redirect(request_listed(access.study, matchers, design, listed, access.user))
        return redirect(request_evaluation(access.study, matchers, design, access.user))
    page = paginate(request, access.study.runs.filter(kind=EVALUATION).order_by("-pk"), 20)
    rows = [(each, {name: each.headline(name) for name in each.matchers}) for each in map(Evaluation, page)]
    context = {"form": form, "page": page, "rows": rows, "matchers": all_matchers(), "protocols": PROTOCOLS}
    context["has_tasks"] = bool(worth_showing(tasks))
    return render(request, "verification/evaluations.html", context)


@study_view(Right.ANALYSE)
def compare(request: HttpRequest, access: Access) -> HttpResponse:
    ids = [pk for pk in request.GET.getlist("run") if pk.isascii() and pk.isdigit() and len(pk) < 18]
    ticked = access.study.runs.filter(kind=EVALUATION, pk__in=ids[: _MOST_COMPARED + 1]).order_by("pk")
    chosen = [Evaluation(run) for run in ticked if run.has_results]
    if not 2 <= len(chosen) <= _MOST_COMPARED:
        messages.warning(request, f"Tick from 2 to {_MOST_COMPARED} finished evaluations to compare them.")
        return redirect("verification:evaluations", access.study.pk)
    matchers = list(dict.fromkeys(name for evaluation in chosen for name in evaluation.matchers))
    shared = [name for name in matchers if all(name in evaluation.matchers for evaluation in chosen)]
    matcher = request.GET.get("matcher", shared[0] if shared else "all")
    series = [
        series_of(evaluation, name, f"Run {evaluation.run.pk} ")
        for evaluation in chosen
        for name in evaluation.matchers
        if matcher == name or matcher not in matchers
    ]
    protocols = "; ".join(f"run {evaluation.run.pk}: {evaluation.protocol}" for evaluation in chosen)
    context = {
        "evaluations": chosen,
        "matchers": [*matchers, "all"],
        "matcher": matcher,
        "rate_table": rate_table(chosen),
        "charts": curve_charts(series, protocols),
        "differences": _differences([each for each in chosen if matcher in each.matchers], matcher),
        "same_data": len({evaluation.run.revision for evaluation in chosen}) == 1,
    }
    return render(request, "verification/compare.html", context)


def _differences(chosen: list[Evaluation], matcher: str) -> list[dict[str, Any]]:
    """Over the subjects whom all these runs enrolled under the same code."""
    from verification.methods.paired import differences

    if len(chosen) < 2:
        return []
    enrolled = [{(code, each.subject_ids[code]) for code in each.enrolled} for each in chosen]
    trials = {f"Run {each.run.pk}": partial(each.trials, matcher) for each in chosen}
    return [
        each._asdict()
        for each in differences(trials, subjects={code for code, _ in set.intersection(*enrolled)})
    ]


@study_view(Right.ANALYSE, locks=False)
@require_POST
def download(request: HttpRequest, access: Access, run_id: int) -> HttpResponseBase:
    evaluation = find_evaluation(access, run_id)
    if not evaluation.run.has_results:
        return redirect(evaluation.run)
    log_export([evaluation.run], access.user, f"scores and error rates of run {run_id}")
    return zip_response(access.study, result_files(evaluation), [evaluation.run], f"run-{run_id}.zip")
