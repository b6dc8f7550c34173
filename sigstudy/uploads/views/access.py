"""Who may do what with an upload."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from sigstudy.studies.access import Access, View, study_view
from sigstudy.studies.roles import Right
from sigstudy.uploads.models import Upload
from sigstudy.uploads.preview.steps import keep_current
from sigstudy.uploads.states import UploadError


def controls(access: Access, upload: Upload) -> bool:
    """These also see what its files and tables say, which may be anyone's birth date."""
    return upload.user_id == access.user.pk or Right.MANAGE in access.rights


def sees_staged_ink(access: Access, upload: Upload) -> bool:
    """Until it is confirmed, an upload shows its sender nothing but the files that they hold anyway."""
    return access.sees_ink or upload.user_id == access.user.pk


def upload_view(*, changes: bool, locks: bool = True) -> Callable[[View], View]:
    """Turns `upload_id` into the view's `upload`. Only its sender and the study's admins may change it."""

    def decorate(view: View) -> View:
        @study_view(Right.UPLOAD, locks=locks)
        @wraps(view)
        def guarded(request: HttpRequest, access: Access, upload_id: int, **more: Any) -> HttpResponseBase:
            # In one query, or its run may have ended since, and a page would wait for it for ever.
            upload = get_object_or_404(access.study.uploads.select_related("run"), pk=upload_id)
            if changes and not controls(access, upload):
                raise PermissionDenied("Only the person who sent an upload, or an admin, can change it.")
            keep_current(upload)
            try:
                return view(request, access, upload, **more)
            except UploadError as error:
                messages.error(request, str(error))
                return redirect(upload)

        return guarded

    return decorate
