from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from sigstudy.pages import form_page, paginate, posted, search
from sigstudy.pen.variables import SESSION, SUBJECT, Kind, Variable
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.consent import erase_subject, set_withdrawn
from sigstudy.studies.editing import save_record
from sigstudy.studies.extensions import SUBJECT_PANELS, call_each
from sigstudy.studies.forms import SubjectForm, TypeToConfirmForm
from sigstudy.studies.models import Session, Study, Subject
from sigstudy.studies.roles import Right
from sigstudy.studies.roster import roster_of, timeline
from sigstudy.studies.signatures import load_signatures, with_drawings
from sigstudy.studies.subject_filter import MISSING, codes_with
from sigstudy.studies.variables import shown_values, visible_variables

THUMBNAILS_PER_SESSION = 6
_VARIABLES_SHOWN = 4  # in the list, and beside each session


def subjects_in_order(study: Study) -> QuerySet[Subject]:
    return study.subjects.order_by(Length("code"), "code")  # U2 before U10


def subject_rows(subjects: Iterable[Subject], access: Access) -> list[dict[str, Any]]:
    """Each subject with their counts and, for those who may see it, their first signature."""
    listed = list(subjects)
    genuine = Q(signatures__genuine=True)
    totals = Session.objects.filter(subject__in=listed).values("subject")
    counts = {
        row["subject"]: row
        for row in totals.annotate(
            sessions=Count("pk", distinct=True),
            genuine=Count("signatures", filter=genuine),
            forgeries=Count("signatures", filter=~genuine),
            first=Min("signatures", filter=genuine),
        )
    }
    drawings = load_signatures(row["first"] for row in counts.values() if row["first"] and access.sees_ink)
    rows: list[dict[str, Any]] = [{**counts.get(subject.pk, {}), "subject": subject} for subject in listed]
    return [row | {"drawing": drawings.get(row.get("first", 0))} for row in rows]


@study_view(Right.UPLOAD)
def subject_list(request: HttpRequest, access: Access) -> HttpResponse:
    subjects = search(request, subjects_in_order(access.study), "code")
    variables = visible_variables(access)
    chosen = variables.get(request.GET.get("variable", ""))
    found, context = _filtered(request, access.study, subjects, chosen) if chosen else (subjects, {})
    page = paginate(request, found)
    rows, columns = subject_rows(page, access), _columns(list(variables.values()), chosen)
    if Right.ANALYSE in access.rights:
        _add_facts(access.study, rows, columns)
    context |= {
        "page": page,
        "rows": rows,
        "variables": variables.values(),
        "chosen": chosen,
        "columns": columns,
    }
    return render(
        request, "studies/subjects.html", context | {"has_ages": any(row.get("age") for row in rows)}
    )


def _filtered(
    request: HttpRequest, study: Study, subjects: QuerySet[Subject], variable: Variable
) -> tuple[QuerySet[Subject] | list[Subject], dict[str, Any]]:
    roster = roster_of(study, study.subjects.all())
    levels = sorted(roster.levels(variable.name))[:50] if variable.kind == Kind.CATEGORY else []
    context: dict[str, Any] = {"levels": [*levels, MISSING]}
    try:
        codes = codes_with(roster, variable, request.GET.get("value", "").strip())
    except ValueError as hint:
        codes, context["hint"] = set(), str(hint)
    return [subject for subject in subjects.defer("values") if subject.code in codes], context


def _columns(variables: list[Variable], chosen: Variable | None) -> list[Variable]:
    usual = [each for each in variables if each.of == SUBJECT and each.kind.analysable][:_VARIABLES_SHOWN]
    return usual if chosen in (None, *usual) else [*usual, *filter(None, [chosen])]


def _add_facts(study: Study, rows: list[dict[str, Any]], columns: list[Variable]) -> None:
    """Each one's values, and their age at the first session where an age was given in place of a birth."""
    roster = roster_of(study, study.subjects.filter(pk__in=[row["subject"].pk for row in rows]))
    schedule = roster.schedule()
    for row in rows:
        code = row["subject"].code
        visits = schedule.visits(code)
        if not row["subject"].birth:
            row["age"] = next(iter(roster.ages(code, visits)), row["subject"].age)
        own = [roster.texts(code)], [roster.texts(code, visit.label) for visit in visits]
        row["values"] = [
            " → ".join(texts.get(each.name, "–") for texts in own[each.of == SESSION]) for each in columns
        ]


@study_view(Right.UPLOAD)
def detail(request: HttpRequest, access: Access, subject_id: int) -> HttpResponse:
    subject = get_object_or_404(access.study.subjects, pk=subject_id)
    visits = timeline(subject, subject.sessions.annotate(total=Count("signatures")))
    page, sessions = paginate(request, visits, 20), []
    roster = roster_of(access.study, access.study.subjects.filter(pk=subject.pk))
    variables = visible_variables(access).values()
    of_sessions = [each for each in variables if each.of == SESSION and each.kind.analysable]
    for visit in page:
        first = visit.session.signatures.order_by("-genuine", "number", "file")[:THUMBNAILS_PER_SESSION]
        values = shown_values(roster, of_sessions, subject.code, visit.session.label)[:_VARIABLES_SHOWN]
        sessions.append((visit, with_drawings(first, access.sees_ink), values))
    panels = call_each(SUBJECT_PANELS, request, access, subject)
    context = {"subject": subject, "page": page, "sessions": sessions, "panels": panels}
    values = shown_values(roster, variables, subject.code)
    return render(request, "studies/subject.html", context | {"values": values})


@study_view(Right.MANAGE)
def edit(request: HttpRequest, access: Access, subject_id: int | None = None) -> HttpResponse:
    study = access.study
    subject = get_object_or_404(study.subjects, pk=subject_id) if subject_id else Subject(study=study)
    title = f"Edit subject {subject}" if subject_id else "New subject"
    form = SubjectForm(posted(request), instance=subject)
    form.add_values(study)
    if form.is_valid():
        return redirect(save_record(access, form))
    back = subject.get_absolute_url() if subject_id else reverse("studies:subjects", args=[study.pk])
    return form_page(request, form, title, back=back)


@study_view(Right.MANAGE)
def consent(request: HttpRequest, access: Access, subject_id: int, withdrawn: bool) -> HttpResponse:
    subject = get_object_or_404(access.study.subjects, pk=subject_id)
    form = forms.Form(posted(request))
    if form.is_valid():
        set_withdrawn(subject, withdrawn, access.user)
        return redirect(subject)
    action = "Withdraw consent" if withdrawn else "Restore consent"
    text = (
        "The subject leaves all new analyses and exports at once, and the analyses that they took part in "
        "show only their summary. Their data stays until you erase it."
        if withdrawn
        else "The subject takes part in new analyses again."
    )
    return form_page(
        request, form, f"{action}: {subject}", text=text, submit=action, back=subject.get_absolute_url()
    )


@study_view(Right.MANAGE)
def erase(request: HttpRequest, access: Access, subject_id: int) -> HttpResponse:
    subject = get_object_or_404(access.study.subjects, pk=subject_id)
    form = TypeToConfirmForm(posted(request), subject.code)
    if form.is_valid():
        receipt = erase_subject(subject, access.user)
        messages.success(
            request,
            f"The subject was erased. Entry {receipt.pk} below is the receipt. "
            "Your own tables and files still hold this person: remove them there too, "
            "or the next upload brings them back.",
        )
        return redirect("studies:audit", access.study.pk)
    text = (
        "This removes the subject with their sessions, original files, staged uploads, fits, templates and "
        "every score they took part in. Analyses that included them keep only their summary, and are marked. "
        "The server's automatic backups are deleted too. "
        "It cannot be undone. Exports and backups that you have taken elsewhere are yours to destroy."
    )
    back = subject.get_absolute_url()
    return form_page(
        request, form, f"Erase subject {subject}", text=text, back=back, submit="Erase", danger=True
    )
