"""Ageing's cards on the pages of a study and of a subject."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse

from ageing.figures.subset import mark_subset
from ageing.figures.trajectories import among_the_cohort
from ageing.pages import Pages, families
from ageing.runs import ANALYSIS, options_of, summaries_of, tasks_of
from ageing.wording import describe_filters
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.runs.rules import default_run
from sigstudy.studies.access import Access
from sigstudy.studies.models import Subject
from sigstudy.studies.roles import Right
from sigstudy.studies.variables import variables_of

_PAGE_OF = {"time": "drift", "spread": "drift", "group": "groups"}
_USUAL = ["mean_speed", "duration", "size", "jerk", "n_strokes", "mu"]
_MOST_TASKS = 4  # of a subject's page


def overview_panel(request: HttpRequest, access: Access) -> str:
    run = default_run(access.study, ANALYSIS) if Right.ANALYSE in access.rights else None
    if run is None:
        return ""
    summaries, options = summaries_of(run), options_of(run)
    context = {
        "run": run,
        "filters": describe_filters(options),
        "tasks": [_headlines(run.study_id, summary, len(summaries) > 1) for summary in summaries],
        "could_compare": not options.compare
        and any(each.kind.analysable for each in variables_of(access.study).values()),
    }
    return render_to_string("ageing/overview_panel.html", context, request)


def _headlines(study_id: int, summary: dict[str, Any], several: bool) -> dict[str, Any]:
    def linked(answer: Any, page: str, **query: str) -> dict[str, Any]:
        path, query = (
            reverse(f"ageing:{page}", args=[study_id]),
            query | ({"task": summary["task"]} if several else {}),
        )
        url = path + f"?{urlencode(query)}" * bool(query)
        return {
            "answer": answer,
            "url": url,
            "found": [] if several else families.badges(answer, path, query),
        }

    answers = summary.get("questions", {})
    return {question: linked(answers.get(question), page) for question, page in _PAGE_OF.items()} | {
        "name": summary["task"] if several else "",
        "comparisons": [
            linked(answer, "compare", variable=answer["variable"], question=answer["question"])
            for answer in summary.get("comparisons", ())
        ],
    }


def subject_panel(request: HttpRequest, access: Access, subject: Subject) -> str:
    if Right.ANALYSE not in access.rights or subject.withdrawn_at:
        return ""
    # By link, since a code may have changed hands since the analysis.
    links = {session.get_absolute_url() for session in subject.sessions.all()}
    run = default_run(access.study, ANALYSIS)
    if len(links) < 2 or not (run and run.has_results):
        return ""
    tasks = tasks_of(run)[:_MOST_TASKS]
    count = len(_USUAL) if len(tasks) == 1 else len(_USUAL) // 2
    trends = [trend for task in tasks if (trend := _trends(Pages(run, task), links, count))]
    return render_to_string("ageing/subject_panel.html", {"run": run, "trends": trends}, request)


def _trends(pages: Pages, links: set[str], count: int) -> dict[str, Any] | None:
    """The subject's largest changes come first, and then the usual measures."""
    visits, people = pages.page("trajectories"), pages.page("people")
    if not visits or not (rows := [row for row, link in enumerate(visits["link"]) if link in links]):
        return None
    code = visits["subject"][rows[0]]
    person = next((each for each in people["people"] if each["subject"] == code), None) if people else None
    largest = [key for key, _ in person["largest"]][: count // 2] if person else []
    keys = [key for key in dict.fromkeys(largest + _USUAL) if key in pages.about["measures"]][:count]
    charts = [among_the_cohort(visits, series, rows) for series in pages.panels("series", keys)]
    task = pages.task if pages.tasks != [SIGNATURE] else ""
    query = urlencode({"subject": code} | ({"task": task} if task else {}))
    return {"task": task, "person": person, "charts": mark_subset(charts, pages.subset), "query": query}
