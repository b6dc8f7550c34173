from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from sigstudy.pages import posted
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from sigstudy.studies.views.sessions import find_session
from sigstudy.uploads.commit.pad import capture
from sigstudy.uploads.forms import CaptureForm
from sigstudy.uploads.states import UploadError


@study_view(Right.UPLOAD)
def pad(request: HttpRequest, access: Access, session_id: int) -> HttpResponse:
    """It shows no earlier signatures, which the subject would be tempted to copy."""
    session = find_session(access, session_id)
    form = CaptureForm(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            upload = capture(
                session, access.user, form.cleaned_data["file"], not form.cleaned_data["forgery"]
            )
        except UploadError as error:
            form.add_error("file", str(error))
        else:
            messages.success(request, "The signature was saved. The pad is ready for the next one.")
            return redirect(f"{request.path}?last={upload.pk}" + "&forgery=1" * form.cleaned_data["forgery"])
    form.initial["forgery"] = "forgery" in request.GET
    last = request.GET.get("last", "")[:18]
    context = {
        "session": session,
        "form": form,
        "count": session.signatures.count(),
        "last": int(last) if last.isdecimal() else None,
    }
    return render(request, "uploads/capture.html", context)
