from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from sigstudy.pages import form_page, paginate, posted, search
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.editing import remove_record, save_record
from sigstudy.studies.forms import SessionForm
from sigstudy.studies.grid import session_grid
from sigstudy.studies.models import Session
from sigstudy.studies.roles import Right
from sigstudy.studies.signatures import with_drawings
from sigstudy.studies.timeline import visits
from sigstudy.studies.views.subjects import subjects_in_order


def find_session(access: Access, session_id: int) -> Session:
    return get_object_or_404(
        Session.objects.select_related("subject"), subject__study=access.study, pk=session_id
    )


@study_view(Right.UPLOAD)
def grid(request: HttpRequest, access: Access) -> HttpResponse:
    subjects = search(request, subjects_in_order(access.study), "code", "sessions__label", "sessions__device")
    page = paginate(request, subjects.distinct())
    columns, rows = session_grid(access.study, list(page))
    return render(request, "studies/grid.html", {"page": page, "columns": columns, "rows": rows})


@study_view(Right.UPLOAD)
def detail(request: HttpRequest, access: Access, session_id: int) -> HttpResponse:
    session = find_session(access, session_id)
    timeline = visits(session.subject, session.subject.sessions.all(), access.study.start_date)
    page = paginate(request, session.signatures.order_by("-genuine", "number", "file"), 60)
    context = {
        "session": session,
        "visit": next(visit for visit in timeline if visit.session == session),
        "timeline": timeline,
        "page": page,
        "signatures": with_drawings(page, access.sees_ink),
    }
    return render(request, "studies/session.html", context)


@study_view(Right.UPLOAD)
def create(request: HttpRequest, access: Access, subject_id: int) -> HttpResponse:
    subject = get_object_or_404(access.study.subjects, pk=subject_id)
    form = SessionForm(posted(request), instance=Session(subject=subject))
    if form.is_valid():
        return redirect(save_record(access, form))
    return form_page(request, form, f"New session of {subject}", back=subject.get_absolute_url())


@study_view(Right.MANAGE)
def edit(request: HttpRequest, access: Access, session_id: int) -> HttpResponse:
    session = find_session(access, session_id)
    title = f"Edit session {session} of {session.subject}"
    form = SessionForm(posted(request), instance=session)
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
    return form_page(
        request,
        form,
        f"Remove session {session} of {session.subject}",
        text=f"Its signatures ({session.signatures.count()}) and their original files go with it, for good.",
        back=session.get_absolute_url(),
        submit="Remove",
        danger=True,
    )
