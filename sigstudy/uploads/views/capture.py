from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from sigstudy.pages import posted
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from sigstudy.studies.tasks import task_choices, tasks_of, worth_showing
from sigstudy.studies.views.sessions import find_session
from sigstudy.uploads.commit.pad import capture
from sigstudy.uploads.forms import CaptureForm
from sigstudy.uploads.states import UploadError


@study_view(Right.UPLOAD)
def pad(request: HttpRequest, access: Access, session_id: int) -> HttpResponse:
    """It shows no earlier signatures, which the subject would be tempted to copy."""
    session = find_session(access, session_id)
    tasks = worth_showing(tasks_of(access.study))
    form = CaptureForm(posted(request), request.FILES or None, task_choices(access.study))
    if form.is_valid():
        data, forgery, task = form.cleaned_data["file"], form.cleaned_data["forgery"], form.chosen_task
        try:
            upload = capture(session, access.user, data, not forgery, task)
        except UploadError as error:
            form.add_error("file", str(error))
        else:
            saved = "The signature was saved" if task == SIGNATURE else f"It was saved as {task}"
            messages.success(request, f"{saved}. The pad is ready for the next one.")
            kept = "&forgery=1" * forgery + f"&{urlencode({'task': task})}" * (task != SIGNATURE)
            return redirect(f"{request.path}?last={upload.pk}{kept}")
    form.initial["forgery"] = "forgery" in request.GET
    usual = SIGNATURE if "last" in request.GET else next(iter(tasks), SIGNATURE)
    form.initial["task"] = request.GET.get("task", usual)
    last = request.GET.get("last", "")[:18]
    context = {
        "session": session,
        "form": form,
        "tasks": tasks,
        "count": session.signatures.count(),
        "last": int(last) if last.isdecimal() else None,
    }
    return render(request, "uploads/capture.html", context)
