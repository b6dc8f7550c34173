"""The one gate through which every page of a study is reached."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import Membership, Study, not_expired
from sigstudy.studies.roles import ROLE_RIGHTS, Right
from sigstudy.studies.submits import View, once

_REFUSALS = {
    Right.UPLOAD: "This page is for the study's members.",
    Right.ANALYSE: "This page is for the study's analysts and admins.",
    Right.MANAGE: "This page is for the study's admins.",
    Right.INK: "Drawn signatures, originals and stroke-level data need the right to see ink.",
}


@dataclass(frozen=True)
class Access:
    """One user's rights in one study. In a template: `{% if "ink" in access.rights %}`."""

    study: Study
    user: User
    rights: frozenset[Right]

    @property
    def sees_ink(self) -> bool:
        return Right.INK in self.rights

    def require(self, *rights: Right) -> None:
        for right in rights:
            if right not in self.rights:
                raise PermissionDenied(f"{_REFUSALS[right]} An admin of the study can change your rights.")


def current_user(request: HttpRequest) -> User:
    """The user of a request that has passed the login middleware."""
    return cast(User, request.user)


def current_memberships(user: User) -> QuerySet[Membership]:
    return user.memberships.filter(not_expired())


def visible_studies(user: User) -> QuerySet[Study]:
    if user.is_superuser:
        return Study.objects.all()
    return Study.objects.filter(pk__in=current_memberships(user).values("study"))


def find_access(user: User, study_id: int) -> Access:
    """Raises Http404 for an outsider, who must not learn that the study exists."""
    if user.is_superuser:
        return Access(get_object_or_404(Study, pk=study_id), user, frozenset(Right))
    membership = get_object_or_404(current_memberships(user).select_related("study"), study_id=study_id)
    ink = {Right.INK} if membership.sees_ink else set()
    return Access(membership.study, user, frozenset(ROLE_RIGHTS[membership.role] | ink))


def study_view(*rights: Right, locks: bool = True) -> Callable[[View], View]:
    """Turns a URL's `study_id` into the view's `access` argument, for users who hold all of `rights`.

    A POST runs under the study's lock, so what the view finds and checks still holds when it writes. One
    that takes long, such as a download, sets `locks` to False and locks only around its writes.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, study_id: int, **url_arguments: Any) -> HttpResponseBase:
            if locks and request.method == "POST":
                with suppress(Study.DoesNotExist):
                    lock_study(study_id)
            access = find_access(current_user(request), study_id)
            vars(request)["access"] = access
            access.require(*rights)
            return view(request, access, **url_arguments)

        return once(guarded) if locks else guarded

    return decorate


def study_context(request: HttpRequest) -> dict[str, Any]:
    access = getattr(request, "access", None)
    return {"access": access, "study": access.study} if access else {}
