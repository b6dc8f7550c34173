"""What holds for every request."""

import errno
import logging
from collections.abc import Callable

from django.conf import settings
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

logger = logging.getLogger(__name__)


def error_page(status: int, title: str, explanation: str) -> HttpResponse:
    """Rendered without the request, so that it needs no database."""
    return HttpResponse(render_to_string("error.html", {"title": title, "text": explanation}), status=status)


class _Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)


class PrivatePages(_Middleware):
    """Keeps pages out of browser and proxy caches, and refuses an oversized request before reading it."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or "0"
        if length.isdecimal() and int(length) > settings.MAX_REQUEST_BYTES:
            return error_page(
                413, "Upload too large", "An upload holds up to 1 GB. Send it in several parts."
            )
        response = self.get_response(request)
        response.headers.setdefault("Cache-Control", "no-store")
        return response


class StorageErrors(_Middleware):
    """Names a full disk or an unreachable database as the cause."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        disk_full = isinstance(exception, OSError) and exception.errno in (errno.ENOSPC, errno.EFBIG)
        if not disk_full and not isinstance(exception, OperationalError):
            return None
        logger.error("Storage failed", exc_info=exception)
        return error_page(
            503,
            "The server could not store this",
            "Its disk is full, or its database is busy or out of reach. Everything saved earlier is safe. "
            "Try again, and tell your administrator if it goes on.",
        )
