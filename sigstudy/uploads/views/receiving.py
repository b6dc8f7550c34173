"""Files arriving from the browser. A folder comes in many requests, all but the last with `more`."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from sigstudy.pages import paginate
from sigstudy.pen import limits
from sigstudy.pen.errors import LimitExceeded
from sigstudy.pen.walking import tidy_name
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from sigstudy.studies.views.sessions import find_session
from sigstudy.uploads.models import Upload
from sigstudy.uploads.preview.task_names import taught_names
from sigstudy.uploads.receive.files import MOST_BYTES_SENT, finish_receiving, receive
from sigstudy.uploads.states import UploadError, discard, holding, open_upload
from sigstudy.uploads.views.access import upload_view


@study_view(Right.UPLOAD, locks=False)
def new(request: HttpRequest, access: Access) -> HttpResponse:
    wanted = request.GET.get("session", "")[:18]
    session = find_session(access, int(wanted)) if wanted.isdecimal() else None
    if files := request.FILES.getlist("files"):
        upload = open_upload(
            access.study,
            access.user,
            tidy_name(request.POST.get("title") or files[0].name or "") or "Files",
            may_overwrite=Right.MANAGE in access.rights,
            corrections={"into": [session.subject.code, session.label]} if session else {},
        )
        return _take_files(request, upload)
    if request.method == "POST":
        messages.error(request, "Choose at least one file.")
    uploads = access.study.uploads.exclude(state=Upload.State.DISCARDED, reason="")
    context = {
        "session": session,
        "page": paginate(request, uploads.select_related("user").order_by("-pk"), 20),
        "mappings": access.study.settings.get("columns", {}),
        "task_names": sorted(each for each in taught_names(access.study).items() if each[0] != each[1]),
        "most_files": limits.FILES_PER_UPLOAD,
        "most_points": limits.POINTS_PER_FILE,
        "most_bytes": MOST_BYTES_SENT,
    }
    return render(request, "uploads/new.html", context)


@upload_view(changes=True, locks=False)
@require_POST
def more(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    return _take_files(request, upload)


def _take_files(request: HttpRequest, upload: Upload) -> HttpResponse:
    files, paths = request.FILES.getlist("files"), request.POST.getlist("paths")  # Django drops folders
    if len(paths) != len(files):
        paths = [file.name or "" for file in files]
    try:
        try:
            receive(upload, list(zip(paths, files, strict=True)))
        except LimitExceeded as error:
            with holding(upload, Upload.State.RECEIVING):
                discard(upload, f"It was refused: {error.cause}.")
        else:
            if request.POST.get("more"):
                return JsonResponse({"next": reverse("uploads:more", args=[upload.study_id, upload.pk])})
            finish_receiving(upload)
    except UploadError:
        pass  # it was discarded meanwhile, as its page will say
    if request.accepts("text/html"):
        return redirect(upload)
    return JsonResponse({"page": upload.get_absolute_url()})
