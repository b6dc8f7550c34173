"""Ageing's cards on the pages of a study and of a subject."""

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse

from ageing.methods.parameters import PARAMETERS
from ageing.pages import families
from ageing.runs import ANALYSIS, options_of
from ageing.wording import describe_filters
from sigstudy.runs.rules import default_run
from sigstudy.studies.access import Access
from sigstudy.studies.models import Subject
from sigstudy.studies.roles import Right


def overview_panel(request: HttpRequest, access: Access) -> str:
    run = default_run(access.study, ANALYSIS) if Right.ANALYSE in access.rights else None
    if run is None:
        return ""
    answers = run.summary.get("questions", {})
    found = {
        question: families.badges(answers.get(question), reverse(f"ageing:{page}", args=[run.study_id]))
        for question, page in (("time", "drift"), ("spread", "drift"), ("group", "groups"))
    }
    context = {"run": run, "filters": describe_filters(options_of(run)), "found": found}
    return render_to_string("ageing/overview_panel.html", context, request)


def subject_panel(request: HttpRequest, access: Access, subject: Subject) -> str:
    if Right.ANALYSE not in access.rights or subject.withdrawn_at or subject.sessions.count() < 2:
        return ""
    run = default_run(access.study, ANALYSIS)
    measures = run.summary.get("measures", PARAMETERS) if run else PARAMETERS
    context = {"subject": subject, "families": families.labels(measures)}
    return render_to_string("ageing/subject_panel.html", context, request)
