"""Enrolling subjects and deciding questioned signatures."""

from dataclasses import asdict
from typing import Any

from django.db.models import Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from sigstudy.pages import paginate, posted, search
from sigstudy.pen.walking import natural_order
from sigstudy.runs.rules import keep_run
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Subject
from sigstudy.studies.roles import Right
from sigstudy.studies.signatures import load_signatures, with_drawings
from verification.decisions.comparing import Comparison
from verification.decisions.conditions import Conditions
from verification.decisions.deciding import Decision, decide
from verification.decisions.enrolling import (
    USABLE,
    enrol,
    expected_conditions,
    in_signing_order,
    reference_counts,
    references_of,
    usable_signatures,
    usual_reference_count,
)
from verification.decisions.thresholds import Lack, find_yardstick
from verification.figures.line_up import line_ups, strip
from verification.figures.real_time import real_time_charts
from verification.forms import EnrolmentForm, QuestionForm
from verification.methods.catalogue import MATCHERS
from verification.results import Evaluation
from verification.views.common import explanation_context
from verification.views.record import record_of

_SIGNATURES_PER_PAGE = 150


@study_view(Right.ANALYSE)
def enrolments(request: HttpRequest, access: Access) -> HttpResponse:
    subjects = search(request, access.study.subjects.filter(withdrawn_at=None), "code")
    counts = reference_counts(access.study)
    listed = [(pk, code, counts.get(pk, 0)) for pk, code in subjects.values_list("pk", "code")]
    page = paginate(request, sorted(listed, key=lambda row: (not row[2], natural_order(row[1]))), 24)
    usable = access.study.signatures.filter(USABLE)
    firsts = usable.filter(session__subject__in=[row[0] for row in page]).values_list("session__subject")
    examples = dict(firsts.annotate(first=Min("pk")))
    drawings = load_signatures(examples.values()) if access.sees_ink else {}
    cards = [(*row, row[0] in examples, drawings.get(examples.get(row[0], 0))) for row in page]
    return render(request, "verification/enrolments.html", {"page": page, "cards": cards})


@study_view(Right.ANALYSE)
def enrol_subject(request: HttpRequest, access: Access, subject_id: int) -> HttpResponse:
    subject = _consenting_subject(access, subject_id)
    form = EnrolmentForm(posted(request), usable_signatures(subject))
    if form.is_valid():
        return redirect(enrol(subject, form.cleaned_data["references"], access.user))
    signatures = in_signing_order(subject, usable_signatures(subject))
    usual = usual_reference_count(subject)
    references = references_of(subject)
    chosen = references or signatures[:usual]
    page = paginate(request, signatures, _SIGNATURES_PER_PAGE)
    shown = {*page, *chosen}  # so that references from other pages can be kept
    context = {
        "subject": subject,
        "form": form,
        "usual": usual,
        "signatures": with_drawings([each for each in signatures if each in shown], access.sees_ink),
        "chosen": chosen,
        "lapsed": not references and hasattr(subject, "enrolment"),
        "page": page,
    }
    return render(request, "verification/enrol.html", context)


@study_view(Right.ANALYSE, locks=False)
def question(request: HttpRequest, access: Access, subject_id: int) -> HttpResponse:
    """The questioned signature may be anyone's, and so could never be erased with its writer: it is not
    stored."""
    subject = _consenting_subject(access, subject_id)
    pairs = [(stored, ink) for stored, ink in with_drawings(references_of(subject), sees_ink=True) if ink]
    references = [signature for _, signature in pairs]
    if not references:
        return redirect("verification:enrol", access.study.pk, subject_id)
    form = QuestionForm(posted(request), request.FILES or None)
    shown = pairs if access.sees_ink else [(stored, None) for stored, _ in pairs]
    context: dict[str, Any] = {"subject": subject, "form": form, "signatures": shown}
    if form.is_valid():
        asked = form.cleaned_data
        decision = decide(subject, references, asked["signature"], asked["matcher"], asked["target"])
        threshold = "no threshold" if decision.threshold is None else f"threshold {decision.threshold:.3f}"
        detail = (
            f"{decision.verdict} by {asked['matcher']}: score {decision.explanation.score:.3f}, {threshold}"
        )
        if decision.yardstick:
            keep_run(source := decision.yardstick.evaluation.run)
            detail += f" from run {source.pk}"
        audit(access.study, access.user, "signature questioned", detail, subject)
        context |= explanation_context(decision.explanation, access) | {
            "decision": decision,
            "accepted": decision.accepted,
            "threshold": decision.threshold,
            "described": MATCHERS[asked["matcher"]],
            "file": asked["file"].name,
            "nearest": pairs[decision.explanation.nearest][0],
        }
        context |= _lack_context(subject, decision.conditions, decision.lack)
        comparison = Comparison(pairs, asked["signature"], decision.explanation.nearest)
        context |= _comparison_context(comparison, decision, access)
        context["record"] = record_of(context, access, asked["file"])
    else:  # so that nobody signs only to hear that the threshold is missing
        conditions = expected_conditions(subject, references)
        found = find_yardstick(subject, conditions)
        context |= _lack_context(subject, conditions, found if isinstance(found, Lack) else None)
    return render(request, "verification/question.html", context)


def _consenting_subject(access: Access, subject_id: int) -> Subject:
    return get_object_or_404(access.study.subjects, pk=subject_id, withdrawn_at=None)


def _comparison_context(comparison: Comparison, decision: Decision, access: Access) -> dict[str, Any]:
    """Single measures need no right to see ink, as on a signature's own page. Courses in time do."""
    synthetic_run = decision.yardstick and decision.yardstick.evaluation.run.synthetic
    context: dict[str, Any] = {
        "comparison": comparison,
        "ranges": [(each, strip(each)) for each in comparison.ranges.values()],
        "synthetic": comparison.synthetic or synthetic_run,
    }
    if access.sees_ink:
        context |= {"line_ups": line_ups(comparison), "real_time": real_time_charts(comparison)}
    return context


def _lack_context(subject: Subject, conditions: Conditions, lack: Lack | None) -> dict[str, Any]:
    """With the fields of the form that starts the missing evaluation."""
    default = Evaluation.latest(subject.study)
    if not default or lack != Lack.NOT_MEASURED:
        return {"lack": lack, "conditions": conditions}
    fields = [*asdict(conditions.design_like(default.design)).items(), ("matchers", conditions.matcher)]
    return {"lack": lack, "conditions": conditions, "fitting_evaluation": fields}
