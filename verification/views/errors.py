"""From a subject's error rates to the signatures behind them."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from sigstudy.studies.signatures import load_signatures, with_drawings
from verification.decisions.conditions import Conditions
from verification.decisions.deciding import explain
from verification.methods import Kind
from verification.methods.catalogue import BUILT_IN, KINDS, fallback_threshold
from verification.results import Evaluation
from verification.views.common import explanation_context, find_evaluation, run_context

_WORST = 6


@study_view(Right.ANALYSE)
def worst_errors(request: HttpRequest, access: Access, run_id: int, subject_id: int) -> HttpResponse:
    evaluation = find_evaluation(access, run_id)
    subject = get_object_or_404(access.study.consenting_subjects, pk=subject_id)
    context: dict[str, Any] = run_context(request, evaluation) | {"subject": subject}
    if (matcher := context.get("matcher")) and (
        scores := evaluation.scores_of(evaluation.code_of(subject_id), matcher)
    ):
        threshold = _threshold(evaluation, matcher)
        worst = {name: scores.worst(kind, _WORST) for name, kind in KINDS.items()}
        references = scores.templates[0].references
        ids = {*references, *(row[1] for rows in worst.values() for row in rows)}
        stored = access.study.signatures.filter(pk__in=ids).select_related("session__subject")
        drawn = {pair[0].pk: pair for pair in with_drawings(stored, access.sees_ink)}
        groups = {
            name: [
                (*drawn[pk], template.trial, score, (score >= threshold) != (kind == Kind.GENUINE))
                for template, pk, kind, score in rows
                if pk in drawn
            ]
            for name, rows in worst.items()
        }
        # Kinds with errors come first.
        groups = dict(sorted(groups.items(), key=lambda group: not any(row[-1] for row in group[1])))
        shown = [drawn[pk] for pk in references if pk in drawn]
        context |= {"threshold": threshold, "groups": groups, "signatures": shown}
    return render(request, "verification/worst_errors.html", context)


@study_view(Right.ANALYSE)
def explain_score(
    request: HttpRequest, access: Access, run_id: int, subject_id: int, trial: int, signature_id: int
) -> HttpResponse:
    evaluation = find_evaluation(access, run_id)
    subject = get_object_or_404(access.study.consenting_subjects, pk=subject_id)
    stored = get_object_or_404(access.study.signatures, pk=signature_id, session__subject__withdrawn_at=None)
    context: dict[str, Any] = run_context(request, evaluation) | {
        "subject": subject,
        "questioned": stored,
        "trial": trial,
    }
    if matcher := context.get("matcher"):
        scores = evaluation.scores_of(evaluation.code_of(subject_id), matcher) or ()
        found = next((row for row in scores if (row[0].trial, row[1]) == (trial, signature_id)), None)
        if found is None:
            raise Http404
        template, _, kind, score = found
        threshold = _threshold(evaluation, matcher)
        context |= {"kind": kind.name.lower(), "threshold": threshold, "accepted": score >= threshold}
        signatures = load_signatures([signature_id, *template.references])
        context["is_own"] = matcher not in BUILT_IN
        if matcher in BUILT_IN and signatures.keys() >= {signature_id, *template.references}:
            references = [signatures[pk] for pk in template.references]
            design = evaluation.design
            conditions = Conditions(
                matcher, design.references, design.xy_only, design.fixed_frame, design.dimensions
            )
            explanation = explain(references, signatures[signature_id], conditions)
            context |= explanation_context(explanation, access)
        context["score"] = score
    return render(request, "verification/explain_score.html", context)


def _threshold(evaluation: Evaluation, matcher: str) -> float:
    """That of the equal error against the hardest forgeries."""
    return next(
        (r["threshold"] for r in evaluation.headline(matcher).values()), fallback_threshold(matcher) or 0
    )
