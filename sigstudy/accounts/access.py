from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponseBase

from sigstudy.studies.access import current_user
from sigstudy.studies.submits import View, once


def site_admin_view(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **url_arguments: Any) -> HttpResponseBase:
        if not current_user(request).is_superuser:
            raise Http404
        return view(request, **url_arguments)

    return once(guarded)
