from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from sigstudy.pages import form_page, paginate, posted, search
from sigstudy.pen.variables import SESSION
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.editing import remove_record, save_record, set_session_order, values_left_to_subject
from sigstudy.studies.forms import SessionForm
from sigstudy.studies.grid import session_grid
from sigstudy.studies.models import Session
from sigstudy.studies.order_form import EXPLANATION, OrderForm
from sigstudy.studies.roles import Right
from sigstudy.studies.roster import roster_of, schedule_of, timeline
from sigstudy.studies.signatures import with_drawings
from sigstudy.studies.variables import shown_values, visible_variables
from sigstudy.studies.views.subjects import subjects_in_order


def find_session(access: Access, session_id: int) -> Session:
    return get_object_or_404(
        Session.objects.select_related("subject"), subject__study=access.study, pk=session_id
    )


@study_view(Right.UPLOAD)
def grid(request: HttpRequest, access: Access) -> HttpResponse:
    subjects = search(request, subjects_in_order(access.study), "code", "sessions__label", "sessions__device")
    page = paginate(request, subjects.distinct())
    schedule = schedule_of(access.study, page)
    columns, rows = session_grid(schedule, list(page))
    unordered = schedule.unsettled(subject.code for subject in page if not subject.withdrawn_at)
    context = {"page": page, "columns": columns, "rows": rows, "unordered": len(unordered)}
    return render(request, "studies/grid.html", context)


@study_view(Right.MANAGE)
def order(request: HttpRequest, access: Access) -> HttpResponse:
    study, back = access.study, reverse("studies:sessions", args=[access.study.pk])
    schedule = roster_of(study, study.consenting_subjects).schedule()
    known = [label for label in study.session_order if label in schedule.labels]
    unordered = schedule.unordered_labels()
    form = OrderForm(
        posted(request), known if known or unordered else schedule.labels, unordered, schedule.labels
    )
    if form.is_valid():
        set_session_order(access, form.order)
        return redirect(back)
    return form_page(request, form, "Order of sessions", text=EXPLANATION, back=back)


@study_view(Right.UPLOAD)
def detail(request: HttpRequest, access: Access, session_id: int) -> HttpResponse:
    session = find_session(access, session_id)
    visits = timeline(session.subject, session.subject.sessions.all())
    page = paginate(request, session.signatures.order_by("task", "-genuine", "number", "file"), 60)
    roster = roster_of(access.study, access.study.subjects.filter(pk=session.subject_id))
    variables = [each for each in visible_variables(access).values() if each.of == SESSION]
    context = {
        "session": session,
        "values": shown_values(roster, variables, session.subject.code, session.label),
        "visit": next((visit for visit in visits if visit.session == session), None),
        "timeline": visits,
        "page": page,
        "signatures": with_drawings(page, access.sees_ink),
    }
    return render(request, "studies/session.html", context)


@study_view(Right.UPLOAD)
def create(request: HttpRequest, access: Access, subject_id: int) -> HttpResponse:
    subject = get_object_or_404(access.study.subjects, pk=subject_id)
    form = SessionForm(posted(request), instance=Session(subject=subject))
    if Right.MANAGE in access.rights:
        form.add_values(access.study)
    else:
        del form.fields["age"]
    if form.is_valid():
        return redirect(save_record(access, form))
    return form_page(request, form, f"New session of {subject}", back=subject.get_absolute_url())


@study_view(Right.MANAGE)
def edit(request: HttpRequest, access: Access, session_id: int) -> HttpResponse:
    session = find_session(access, session_id)
    title = f"Edit session {session} of {session.subject}"
    form = SessionForm(posted(request), instance=session)
    form.add_values(access.study)
    if form.is_valid():
        return redirect(save_record(access, form))
    return form_page(request, form, title, back=session.get_absolute_url())


@study_view(Right.MANAGE)
def remove(request: HttpRequest, access: Access, session_id: int) -> HttpResponse:
    session = find_session(access, session_id)
    form = forms.Form(posted(request))
    if form.is_valid():
        remove_record(access, session)
        return redirect(session.subject)
    staying = values_left_to_subject(session)
    going = len(session.values) - len(staying)
    return form_page(
        request,
        form,
        f"Remove session {session} of {session.subject}",
        text=f"Its signatures ({session.signatures.count()}) and their original files go with it, for good."
        + f" So do the values that were given for it ({going})." * bool(going)
        + f" The subject keeps {', '.join(staying)}." * bool(staying),
        back=session.get_absolute_url(),
        submit="Remove",
        danger=True,
    )
