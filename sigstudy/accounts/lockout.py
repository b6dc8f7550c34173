"""Whom failed logins lock out: one username at one address, so that a stranger cannot lock out its owner."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

_FAILURES_AT_ONE_ADDRESS = 5
_MOST_ADDRESSES = 20  # against a guesser who has many, or whose word a proxy takes for it


def client_address(request: HttpRequest) -> str | None:
    """Behind the proxy, the one that it wrote last. Any before that are the client's own claims."""
    if settings.SECURE_PROXY_SSL_HEADER:
        with suppress(ValueError):
            forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2]
            return str(ip_address(forwarded.strip().partition("%")[0]))
    return request.META.get("REMOTE_ADDR")


def failure_limit(request: HttpRequest, credentials: dict[str, Any] | None) -> int:
    recent = AccessAttempt.objects.filter(
        username=(credentials or {}).get("username"),
        attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME,
    )
    addresses = recent.values("ip_address").distinct().count()
    return _FAILURES_AT_ONE_ADDRESS if addresses < _MOST_ADDRESSES else 0
