from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from sigstudy.pages import form_page, paginate, posted, search
from sigstudy.studies.access import Access, current_user, study_view, visible_studies
from sigstudy.studies.consent import erase_study
from sigstudy.studies.editing import create_study, update_study
from sigstudy.studies.extensions import OVERVIEW_PANELS, call_each
from sigstudy.studies.forms import StudyForm, TypeToConfirmForm
from sigstudy.studies.models import FLAGGED, Session
from sigstudy.studies.roles import Right
from sigstudy.studies.submits import once
from sigstudy.studies.tasks import tasks_of, worth_showing
from sigstudy.studies.views.subjects import subject_rows, subjects_in_order


def study_list(request: HttpRequest) -> HttpResponse:
    studies = search(request, visible_studies(current_user(request)), "name", "description")
    page = paginate(request, studies.annotate(subject_count=Count("subjects")).order_by("name"), 24)
    return render(request, "studies/list.html", {"page": page})


@once
def create(request: HttpRequest) -> HttpResponse:
    user = current_user(request)
    if not (user.is_staff or user.is_superuser):
        raise PermissionDenied("A site administrator can give you the right to create studies.")
    form = StudyForm(posted(request))
    if form.is_valid():
        return redirect(create_study(form.instance, user))
    return form_page(request, form, "New study", back="/", submit="Create study")


@study_view(Right.UPLOAD)
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    counts = study.signatures.aggregate(
        signatures=Count("pk"),
        forgeries=Count("pk", filter=Q(genuine=False)),
        flagged=Count("pk", filter=FLAGGED),
        excluded=Count("pk", filter=~Q(excluded_reason="")),
    )
    shown = subjects_in_order(study).filter(withdrawn_at=None)
    context = {
        "counts": counts,
        "tasks": worth_showing(tasks_of(study)).items(),
        "subject_count": study.subjects.count(),
        "session_count": Session.objects.filter(subject__study=study).count(),
        "gallery": subject_rows(shown[:12], access) if access.sees_ink else [],
        "panels": call_each(OVERVIEW_PANELS, request, access),
    }
    return render(request, "studies/overview.html", context)


@study_view(Right.MANAGE)
def edit(request: HttpRequest, access: Access) -> HttpResponse:
    form = StudyForm(posted(request), instance=access.study)
    if form.is_valid():
        update_study(access, form)
        return redirect(access.study)
    return render(request, "studies/settings.html", {"form": form})


@study_view(Right.MANAGE)
def erase(request: HttpRequest, access: Access) -> HttpResponse:
    form = TypeToConfirmForm(posted(request), access.study.name)
    if form.is_valid():
        erase_study(access.study)
        messages.success(request, "The study was erased.")
        return redirect("studies:list")
    text = (
        "This erases all its subjects, signatures, results and its audit log, and deletes the server's "
        "automatic backups. It cannot be undone."
    )
    back = access.study.get_absolute_url()
    return form_page(request, form, "Erase this study", text=text, back=back, submit="Erase", danger=True)


@study_view(Right.MANAGE)
def audit_log(request: HttpRequest, access: Access) -> HttpResponse:
    entries = access.study.audit_entries.select_related("subject").order_by("-pk")
    found = search(request, entries, "actor", "action", "detail", "subject__code")
    return render(request, "studies/audit.html", {"page": paginate(request, found)})
