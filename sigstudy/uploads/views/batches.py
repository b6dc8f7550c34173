"""An upload's own page, and what can be done once it is in the study."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string

from sigstudy.pages import form_page, paginate, posted
from sigstudy.pen.walking import natural_order
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.models import Session, StoredSignature
from sigstudy.studies.roles import Right
from sigstudy.studies.signatures import with_drawings
from sigstudy.uploads import undoing
from sigstudy.uploads.forms import MoveForm
from sigstudy.uploads.lifecycle import UploadError
from sigstudy.uploads.models import Origin, Upload
from sigstudy.uploads.views import preview
from sigstudy.uploads.views.access import controls, upload_view


@upload_view(changes=False)
def detail(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    if upload.state == Upload.State.PREVIEW:
        return preview.show(request, access, upload)
    context = {"upload": upload, "controls": controls(access, upload)}
    if upload.state == Upload.State.DONE:
        signatures = upload.signatures
        page = paginate(request, signatures.prefetch_related("session__subject").order_by("pk"), 24)
        context |= {
            "page": page,
            "signatures": with_drawings(page, access.sees_ink),
            "totals": upload.totals(),
            "statuses": preview.labelled(upload.counts),
            "problems": upload.readings.order_by("pk")[:10],
            "analyses": access.study.runs.filter(automatic=True, state="active").defer("summary"),
        }
    return render(request, "uploads/detail.html", context)


@study_view(Right.UPLOAD)
def of_run(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = get_object_or_404(access.study.runs, pk=run_id)
    return redirect(get_object_or_404(access.study.uploads, pk=run.settings.get("upload", 0)))


@upload_view(changes=True)
def undo(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    form = forms.Form(posted(request))
    if form.is_valid():
        undoing.undo(upload, access.user)
        return redirect(upload)
    text = (
        f"Its signatures ({upload.origins.count():,}) leave the study for good, with their original files. "
        "So do the subjects and sessions that only it has used, and the results that those subjects took "
        "part in. What its tables changed is put back."
    )
    back = upload.get_absolute_url()
    return form_page(
        request, form, f"Undo “{upload}”", text=text, back=back, submit="Undo upload", danger=True
    )


@upload_view(changes=True)
def move(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    signatures = upload.signatures
    sessions = Session.objects.filter(pk__in=signatures.values("session")).select_related("subject")
    sources: dict[str, str] = {}
    for session in sorted(sessions, key=lambda each: natural_order(f"{each.subject}/{each}")):
        sources[f"session__subject={session.subject_id}"] = f"{session.subject}, all sessions"
        sources[f"session={session.pk}"] = f"{session.subject}, session {session}"
    form = MoveForm(posted(request), list(sources.items()))
    if form.is_valid():
        field, _, pk = form.cleaned_data["source"].partition("=")
        code, label = form.cleaned_data["subject"], form.cleaned_data["session"]
        try:
            subject = undoing.move(upload, access.user, signatures.filter(**{field: pk}), code, label)
        except UploadError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"The signatures are now filed under {subject}.")
            return redirect(upload)
    text = "Only the signatures that came with this upload move."
    return form_page(
        request, form, f"Move “{upload}”", text=text, back=upload.get_absolute_url(), submit="Move"
    )


def origin_panel(request: HttpRequest, access: Access, signature: StoredSignature) -> str:
    if not (origin := Origin.objects.filter(signature=signature).select_related("upload__user").first()):
        return ""
    alike = access.study.origins.filter(fingerprint=origin.fingerprint).exclude(pk=signature.pk)
    copies = StoredSignature.objects.filter(pk__in=alike.values("pk"))
    context = {
        "upload": origin.upload,
        "device": signature.ink.load().recording.device,
        "copies": copies.select_related("session__subject")[:10],
    }
    return render_to_string("uploads/origin.html", context)
