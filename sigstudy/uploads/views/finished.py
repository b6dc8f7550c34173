"""An upload's own page, and what can be done once it is in the study."""

from collections.abc import Sequence

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string

from sigstudy.pages import paginate, posted
from sigstudy.pen.walking import natural_order
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.models import Session, StoredSignature
from sigstudy.studies.roles import Right
from sigstudy.studies.signatures import with_drawings
from sigstudy.uploads.forms import MoveForm
from sigstudy.uploads.models import Origin, Upload
from sigstudy.uploads.states import UploadError
from sigstudy.uploads.undo import move as moving
from sigstudy.uploads.undo import steps as undoing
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
        undoing.undo(access, upload)
        return redirect(upload)
    work = undoing.work_at_stake(upload, access.user)
    context = {
        "upload": upload,
        "signatures": (leaving := upload.sole_signatures.count()),
        "staying": upload.origins.count() - leaving,
        "values": undoing.values_at_stake(upload),
        "subjects": undoing.subjects_at_stake(upload).count(),
        "work": work,
        "allowed": not work or Right.MANAGE in access.rights,
    }
    return render(request, "uploads/undo.html", context)


@upload_view(changes=True)
def move(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    """`?signature=` offers that one alone too."""
    form = MoveForm(posted(request), _sources(upload, request.GET.get("signature", "")[:18]))
    work: Sequence[str] = ()
    if form.is_valid():
        asked = form.cleaned_data
        field, _, pk = asked["source"].partition("=")
        signatures = upload.signatures.filter(**{field: pk})
        owners = list(signatures.values_list("session__subject", flat=True).distinct())
        confirmed = {name: asked[name] for name in ("create", "destroy")}
        try:
            subject = moving.move(access, upload, signatures, asked["subject"], asked["session"], **confirmed)
        except moving.Unconfirmed as question:
            form.ask(question.about, str(question))
            work = question.work
        except UploadError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"The signatures are now filed under {subject}.")
            for emptied in access.study.subjects.filter(pk__in=owners).exclude(
                sessions__signatures__isnull=False
            ):
                reason = "a table, an edit or a withdrawal says that they exist"
                messages.info(request, f"{emptied} has no signatures now, but stays, because {reason}.")
            return redirect(upload)
    return render(request, "uploads/move.html", {"upload": upload, "form": form, "work": work})


def _sources(upload: Upload, signature_id: str) -> list[tuple[str, str]]:
    one = upload.signatures.filter(pk=int(signature_id) if signature_id.isdecimal() else 0)
    sources = {
        f"pk={each.pk}": f"Only {each.short_name} ({each.session.subject}, session {each.session})"
        for each in one
    }
    sessions = Session.objects.filter(pk__in=upload.signatures.values("session")).select_related("subject")
    for session in sorted(sessions, key=lambda each: natural_order(f"{each.subject}/{each}")):
        sources[f"session__subject={session.subject_id}"] = f"{session.subject}, all sessions"
        sources[f"session={session.pk}"] = f"{session.subject}, session {session}"
    return list(sources.items())


def origin_panel(request: HttpRequest, access: Access, signature: StoredSignature) -> str:
    if not (origin := Origin.objects.filter(signature=signature).select_related("upload__user").first()):
        return ""
    alike = access.study.origins.filter(fingerprint=origin.fingerprint).exclude(pk=signature.pk)
    copies = StoredSignature.objects.filter(pk__in=alike.values("pk"))
    context = {
        "upload": origin.upload,
        "signature": signature,
        "may_move": origin.upload.state == Upload.State.DONE and controls(access, origin.upload),
        "declined": origin.declined,
        "device": signature.ink.load().recording.device,
        "copies": copies.select_related("session__subject")[:10],
    }
    return render_to_string("uploads/origin.html", context)
