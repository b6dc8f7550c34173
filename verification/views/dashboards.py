"""Pages that show what an evaluation stored."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from sigstudy.pages import paginate
from sigstudy.runs.variables import variables_of_run
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from verification import pages
from verification.drift import drift_of
from verification.figures.ageing_causes import drift_chart
from verification.figures.reviewing import groups_chart
from verification.methods.catalogue import FACTS, FEATURES, FORGERIES, HALVES, PROTOCOLS
from verification.methods.summary import SubjectRates
from verification.methods.template_ages import SubjectAgeing
from verification.pages.rate_table import rate_table
from verification.results import Evaluation, rows_in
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
            "differences": evaluation.rows("matcher_differences"),
        }
    return render(request, "verification/error_rates.html", context)


@study_view(Right.ANALYSE)
def groups(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    context = _dashboard(request, access, run_id)
    if (evaluation := context.get("evaluation")) and (
        rows := evaluation.rows("verification_groups", context["matcher"])
    ):
        known = {name: each.label for name, each in variables_of_run(evaluation.run).items()} | FACTS
        labels = {row["variable"]: known[row["variable"]] for row in rows}
        by = asked if (asked := request.GET.get("by", "")) in labels else next(iter(labels))
        rows = [row for row in rows if row["variable"] == by]
        basis = (
            f"{context['described'].label} against {rows[0]['forgeries']} forgeries, {evaluation.protocol}."
        )
        label = labels[by].lower() if by in FACTS else labels[by]
        context |= {
            "labels": labels,
            "by": by,
            "label": labels[by],
            "rows": rows,
            "figure": groups_chart(rows, label, basis),
        }
    return render(request, "verification/groups.html", context)


@study_view(Right.ANALYSE)
def calibration(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    context = _dashboard(request, access, run_id)
    if evaluation := context.get("evaluation"):
        rows = sorted(evaluation.rows("calibration"), key=lambda row: FORGERIES.index(row["forgeries"]))
        context |= {"rows": rows, "charts": pages.tippett(evaluation, context["matcher"])}
    return render(request, "verification/calibration.html", context)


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
        context |= _drift_context(evaluation, context["matcher"]) if ageing.subjects else {}
    return render(request, "verification/template_ageing.html", context)


def _drift_context(evaluation: Evaluation, matcher: str) -> dict[str, Any]:
    if not (drift := drift_of(evaluation, matcher)):
        return {"awaits_measures": True}
    tests, changes = map(rows_in, drift["tables"].values())
    by_measure: dict[str, dict[str, Any]] = {}
    for test in sorted(tests, key=lambda row: row["p"]):
        by_measure.setdefault(drift["labels"][test["parameter"]], {})[test["drift"]] = test
    closest = min(tests, key=lambda row: row["p"], default=None)
    return {
        "drifts": by_measure,
        "fits_run": drift["run"],
        "drift_chart": closest and drift_chart(closest, changes, drift["labels"][closest["parameter"]]),
    }


@study_view(Right.ANALYSE)
def eigenspaces(request: HttpRequest, access: Access, run_id: int | None = None) -> HttpResponse:
    context = _dashboard(request, access, run_id)
    if (evaluation := context.get("evaluation")) and (enrolled := evaluation.enrolled):
        asked = [request.GET.get(name, "") for name in ("a", "b")]
        pair = [code if code in enrolled else usual for code, usual in zip(asked, enrolled, strict=False)]
        figures = pages.eigenspaces(evaluation, pair)
        context |= {
            "pair": zip("ab", pair, strict=False),
            "global_plane": figures["planes"][:1],
            "local_planes": figures["planes"][1:],
            "eigenvalues": figures["eigenvalues"],
            "features": figures["features"],
            "feature_names": FEATURES.values(),
            "design": [
                (name, value)
                for name, value in vars(evaluation.design).items()
                if name not in ("enrol", "test", "dimensions", "ageing")
            ],
            "is_drawn": evaluation.design.protocol in PROTOCOLS,
            "halves": [*HALVES, "eigenspace"],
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
