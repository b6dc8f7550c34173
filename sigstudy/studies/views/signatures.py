import io

from django import forms
from django.db.models import Q, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from sigstudy.pages import form_page, paginate, posted, search
from sigstudy.pen.parts import parse_name
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.changes import audit
from sigstudy.studies.editing import remove_record, save_record, set_exclusion
from sigstudy.studies.extensions import SIGNATURE_PANELS, call_each
from sigstudy.studies.forms import ExclusionForm, SignatureForm
from sigstudy.studies.models import FLAGGED, StoredSignature
from sigstudy.studies.originals import original_of
from sigstudy.studies.roles import Right
from sigstudy.studies.signatures import with_drawings
from sigstudy.studies.tasks import tasks_of, worth_showing

FILTERS = {
    "all": Q(),
    "genuine": Q(genuine=True),
    "forgeries": Q(genuine=False),
    "flagged": FLAGGED,
    "excluded": ~Q(excluded_reason=""),
}


def find_signature(access: Access, signature_id: int) -> StoredSignature:
    return get_object_or_404(access.study.signatures.select_related("session__subject"), pk=signature_id)


def _filtered(request: HttpRequest, access: Access) -> QuerySet[StoredSignature]:
    shown = access.study.signatures.filter(FILTERS.get(request.GET.get("show", ""), Q()))
    task = request.GET.get("task", "").replace("\0", "")
    return shown.filter(task=task) if task else shown


def listed_signatures(request: HttpRequest, access: Access) -> QuerySet[StoredSignature]:
    """Those that the list's filters and search leave."""
    found = search(request, _filtered(request, access), "file", "session__subject__code", "flags")
    return found.prefetch_related("session__subject").order_by("pk")


@study_view(Right.UPLOAD)
def signature_list(request: HttpRequest, access: Access) -> HttpResponse:
    page = paginate(request, listed_signatures(request, access), 48)
    context = {
        "page": page,
        "signatures": with_drawings(page, access.sees_ink),
        "filters": list(FILTERS),
        "tasks": worth_showing(tasks_of(access.study)).items(),
    }
    return render(request, "studies/signatures.html", context)


@study_view(Right.UPLOAD)
def detail(request: HttpRequest, access: Access, signature_id: int) -> HttpResponse:
    signature = find_signature(access, signature_id)
    siblings = list(signature.session.signatures.order_by("task", "-genuine", "number", "file"))
    place = siblings.index(signature)
    context = {
        "signature": signature,
        "tasks": worth_showing(tasks_of(access.study)),
        "points": signature.ink.load(),
        "previous": siblings[place - 1] if place else None,
        "next": siblings[place + 1] if place + 1 < len(siblings) else None,
        "panels": call_each(SIGNATURE_PANELS, request, access, signature),
    }
    return render(request, "studies/signature.html", context)


@study_view(Right.INK)
def original(request: HttpRequest, access: Access, signature_id: int) -> FileResponse:
    signature = find_signature(access, signature_id)
    audit(
        access.study, access.user, "original downloaded", signature.file, signature.session.subject, signature
    )
    name, data = original_of(signature)
    return FileResponse(
        io.BytesIO(data),
        as_attachment=True,
        filename="".join(filter(str.isprintable, name)),
        content_type="application/octet-stream",
    )


@study_view(Right.MANAGE)
def edit(request: HttpRequest, access: Access, signature_id: int) -> HttpResponse:
    signature = find_signature(access, signature_id)
    form = SignatureForm(posted(request), instance=signature)
    if form.is_valid():
        return redirect(save_record(access, form))
    text = "The recording itself is never edited. To give it to another subject, use Move."
    return form_page(
        request, form, f"Edit {signature.short_name}", text=text, back=signature.get_absolute_url()
    )


@study_view(Right.ANALYSE)
def exclude(request: HttpRequest, access: Access, signature_id: int) -> HttpResponse:
    signature = find_signature(access, signature_id)
    form = ExclusionForm(posted(request))
    if form.is_valid():
        set_exclusion(access, [signature], form.cleaned_data["reason"])
        return redirect(signature)
    text = (
        "It stays in the study but leaves new analyses, which list it with your reason. You can reverse this."
    )
    back = signature.get_absolute_url()
    return form_page(request, form, f"Exclude {signature.short_name}", text=text, back=back, submit="Exclude")


@study_view(Right.ANALYSE)
@require_POST
def include(request: HttpRequest, access: Access, signature_id: int) -> HttpResponse:
    signature = find_signature(access, signature_id)
    set_exclusion(access, [signature], "")
    return redirect(signature)


@study_view(Right.MANAGE)
def remove(request: HttpRequest, access: Access, signature_id: int) -> HttpResponse:
    signature = find_signature(access, signature_id)
    form = forms.Form(posted(request))
    if form.is_valid():
        remove_record(access, signature)
        return redirect(signature.session)
    fate = "Its original file goes too, for good."
    if parse_name(signature.file).task:
        fate = "It goes for good, but its original file may stay with that file's other recordings."
    text = f"{fate} To keep it out of analyses only, exclude it instead."
    title, back = f"Remove {signature.short_name}", signature.get_absolute_url()
    return form_page(request, form, title, text=text, back=back, submit="Remove", danger=True)
