"""Verification's cards on the pages of a study and of a subject."""

from django.http import HttpRequest
from django.template.loader import render_to_string

from sigstudy.studies.access import Access
from sigstudy.studies.models import Subject
from sigstudy.studies.roles import Right
from verification.decisions.enrolling import references_of
from verification.methods.catalogue import DEFAULT_MATCHER
from verification.results import Evaluation


def overview_panel(request: HttpRequest, access: Access) -> str:
    if Right.ANALYSE not in access.rights:
        return ""
    evaluation = Evaluation.latest(access.study)
    headline = evaluation.headline(DEFAULT_MATCHER) if evaluation else {}
    context = {"evaluation": evaluation, "headline": headline, "matcher": DEFAULT_MATCHER}
    return render_to_string("verification/overview_panel.html", context, request)


def subject_panel(request: HttpRequest, access: Access, subject: Subject) -> str:
    if Right.ANALYSE not in access.rights or subject.withdrawn_at:
        return ""
    evaluation = Evaluation.latest(access.study)
    if evaluation and evaluation.lacks_task:
        return ""
    code = evaluation and evaluation.run.has_results and evaluation.code_of(subject.pk)
    context = {
        "subject": subject,
        "references": len(references_of(subject)),
        "run": evaluation and code and evaluation.run,
        "reason": evaluation and code and evaluation.not_enrolled.get(code),
    }
    return render_to_string("verification/subject_panel.html", context, request)
