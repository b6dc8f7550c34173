"""Pages that show what an evaluation stored."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from sigstudy.pages import paginate
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from verification.deciding import KERNELS
from verification.figures.eigenspaces import paper_figures
from verification.results import Evaluation, Json
from verification.tables import rate_table
from verification.views.common import find_evaluation, run_context

_SUBJECTS_PER_PAGE = 15


@study_view(Right.ANALYSE)
def error_rates(request: HttpRequest, access: Access, run_id: int | None = None) -> HttpResponse:
    context = _dashboard(request, access, run_id)
    if evaluation := context.get("evaluation"):
        matcher, curves = context["matcher"], evaluation.charts("curves")
        headline = evaluation.headline(matcher)
        kind = next(iter(headline), "")
        context |= _subject_page(request, evaluation, evaluation.subjects(matcher).get(kind, [])) | {
            "headline": headline,
            "kind": kind,
            "hardest": headline.get(kind),
            "main_charts": curves[:1] + evaluation.charts(f"distribution/{matcher}"),
            "other_charts": curves[1:],
            "rate_table": rate_table([evaluation]),
        }
    return render(request, "verification/error_rates.html", context)


@study_view(Right.ANALYSE)
def template_ageing(request: HttpRequest, access: Access, run_id: int | None = None) -> HttpResponse:
    context = _dashboard(request, access, run_id)
    if (evaluation := context.get("evaluation")) and (ageing := evaluation.ageing(context["matcher"])):
        fixed = [step for step in ageing["steps"] if step["policy"] == "fixed"]
        frozen, *later = (step for step in fixed if step["step"] >= ageing["frozen_at"])
        context |= _subject_page(request, evaluation, ageing["subjects"]) | {
            "ageing": ageing,
            "ends": [frozen, *later[-1:]],
            "dated": any(step["days"] is not None for step in fixed),
            "charts": evaluation.charts(f"ageing/{context['matcher']}"),
        }
    return render(request, "verification/template_ageing.html", context)


@study_view(Right.ANALYSE)
def eigenspaces(request: HttpRequest, access: Access) -> HttpResponse:
    """The worker has drawn the first two subjects; others take a few alignments, made here."""
    evaluation = Evaluation.latest(access.study)
    context = run_context(request, evaluation)
    if evaluation and (enrolled := evaluation.enrolled):
        asked = [request.GET.get(name, "") for name in ("a", "b")]
        pair = [code if code in enrolled else usual for code, usual in zip(asked, enrolled, strict=False)]
        if pair == enrolled[:2]:
            figures = evaluation.paper_figures()
        else:
            with KERNELS:
                figures = paper_figures(evaluation, pair)
        context |= {
            "pair": zip("ab", pair, strict=False),
            "global_plane": figures["planes"][:1],
            "local_planes": figures["planes"][1:],
            "averages": figures["averages"] if access.sees_ink else [],
        }
    return render(request, "verification/eigenspaces.html", context)


def _subject_page(request: HttpRequest, evaluation: Evaluation, rows: list[Json]) -> Json:
    page = paginate(request, rows, _SUBJECTS_PER_PAGE)
    return {"page": page, "rows": [row | {"id": evaluation.subject_ids[row["subject"]]} for row in page]}


def _dashboard(request: HttpRequest, access: Access, run_id: int | None) -> Json:
    evaluation = find_evaluation(access, run_id) if run_id else Evaluation.latest(access.study)
    return run_context(request, evaluation)
