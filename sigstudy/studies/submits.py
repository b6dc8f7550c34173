"""A form that is sent twice, by a double click or a reload, does its work once."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth import authenticate, login
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.crypto import salted_hmac

from sigstudy.studies.models import LastSubmit

View = Callable[..., HttpResponseBase]

_REMEMBERED = timedelta(minutes=1)


def once(view: View) -> View:
    """Runs a POST in one transaction. A repeat of the user's last one is led to the same page."""

    @wraps(view)
    def guarded(request: HttpRequest, *arguments: Any, **url_arguments: Any) -> HttpResponseBase:
        if request.method != "POST":
            return view(request, *arguments, **url_arguments)
        key = _key(request)
        with transaction.atomic():
            user = User.objects.select_for_update(no_key=True).get(pk=request.user.pk or 0)
            recent = LastSubmit.objects.filter(user=user, at__gt=timezone.now() - _REMEMBERED)
            if key and (last := recent.filter(key=key).first()):
                return HttpResponseRedirect(last.location)
            response = view(request, *arguments, **url_arguments)
            if isinstance(response, HttpResponseRedirect):
                LastSubmit(user=user, key=key, location=response.url).save()
            return response

    return guarded


def is_back(request: HttpRequest, user: User) -> bool:
    """Whether a one-time link that made or served `user` is being sent again by them.

    After a double click the browser has dropped the first answer, and with it the login, so this repeats it.
    """
    name, password = request.POST.get("username"), request.POST.get("password1")
    if (
        request.user.is_anonymous
        and name == user.username
        and authenticate(request, username=name, password=password)
    ):
        login(request, user, settings.PASSWORD_BACKEND)
    return request.user == user


def _key(request: HttpRequest) -> str:
    """Django masks the CSRF token anew for each page, so an equal key is the same form on the same page."""
    if "csrfmiddlewaretoken" not in request.POST:
        return ""
    digest = hashlib.sha256(f"{request.get_full_path()} {request.POST.urlencode()}".encode())
    for _, files in request.FILES.lists():
        for file in files:
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return salted_hmac("sigstudy.submit", digest.digest(), algorithm="sha256").hexdigest()
