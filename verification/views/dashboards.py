"""Pages that show what an evaluation stored."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from sigstudy.pages import paginate
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from verification import pages
from verification.methods.summary import SubjectRates
from verification.methods.template_ages import SubjectAgeing
from verification.pages.rate_table import rate_table
from verification.results import Evaluation
from verification.views.common import find_evaluation, run_context

_SUBJECTS_PER_PAGE = 15


@study_view(Right.ANALYSE)
def error_rates(request: HttpRequest, access: Access, run_id: int | None = None) -> HttpResponse:
    context = _dashboard(request, access, run_id)
    if evaluation := context.get("evaluation"):
        matcher, curves = context["matcher"], pages.curves(evaluation)
        headline = evaluation.headline(matcher)
        kind = next(iter(headline), "")
        context |= _subject_page(request, evaluation, evaluation.subjects(matcher, kind)) | {
            "headline": headline,
            "kind": kind,
            "hardest": headline.get(kind),
            "main_charts": curves[:1] + pages.distribution(evaluation, matcher),
            "other_charts": curves[1:],
            "rate_table": rate_table([evaluation]),
        }
    return render(request, "verification/error_rates.html", context)


@study_view(Right.ANALYSE)
def template_ageing(request: HttpRequest, access: Access, run_id: int | None = None) -> HttpResponse:
    context = _dashboard(request, access, run_id)
    if (evaluation := context.get("evaluation")) and (ageing := evaluation.ageing(context["matcher"])):
        fixed = [step for step in ageing.steps if step.policy == "fixed"]
        frozen, *later = (step for step in fixed if step.step >= ageing.frozen_at)
        context |= _subject_page(request, evaluation, ageing.subjects) | {
            "ageing": ageing,
            "ends": [frozen, *later[-1:]],
            "dated": any(step.days is not None for step in fixed),
            "charts": pages.template_ages(evaluation, context["matcher"]),
        }
    return render(request, "verification/template_ageing.html", context)


@study_view(Right.ANALYSE)
def eigenspaces(request: HttpRequest, access: Access) -> HttpResponse:
    evaluation = Evaluation.latest(access.study)
    context = run_context(request, evaluation)
    if evaluation and evaluation.run.has_results and (enrolled := evaluation.enrolled):
        asked = [request.GET.get(name, "") for name in ("a", "b")]
        pair = [code if code in enrolled else usual for code, usual in zip(asked, enrolled, strict=False)]
        figures = pages.eigenspaces(evaluation, pair)
        context |= {
            "pair": zip("ab", pair, strict=False),
            "global_plane": figures["planes"][:1],
            "local_planes": figures["planes"][1:],
            "averages": figures["averages"] if access.sees_ink else [],
        }
    return render(request, "verification/eigenspaces.html", context)


def _subject_page(
    request: HttpRequest, evaluation: Evaluation, rows: Sequence[SubjectRates | SubjectAgeing]
) -> dict[str, Any]:
    page = paginate(request, rows, _SUBJECTS_PER_PAGE)
    return {"page": page, "rows": [(row, evaluation.subject_ids[row.subject]) for row in page]}


def _dashboard(request: HttpRequest, access: Access, run_id: int | None) -> dict[str, Any]:
    evaluation = find_evaluation(access, run_id) if run_id else Evaluation.latest(access.study)
    return run_context(request, evaluation)
