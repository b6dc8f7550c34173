"""Giving, changing and ending roles in a study."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from sigstudy.studies.access import Access
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Grant, Invitation, Membership

LINK_LIFETIME = timedelta(days=7)


@transaction.atomic
def invite(access: Access, invitation: Invitation) -> str:
    """Returns the link's token, of which only a hash is stored."""
    token = secrets.token_urlsafe(32)
    invitation.study, invitation.token_hash = access.study, _hash(token)
    invitation.link_expires_at = timezone.now() + LINK_LIFETIME
    invitation.save()
    audit(access.study, access.user, "invitation made", _describe(invitation.note, invitation))
    return token


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(link_expires_at__gt=timezone.now())


def find_invitation(token: str) -> QuerySet[Invitation]:
    return open_invitations().filter(token_hash=_hash(token))


@transaction.atomic
def accept_invitation(token: str, user: User) -> Membership:
    """Uses up the link, and saves `user` if they are new."""
    invitation = get_object_or_404(find_invitation(token).select_for_update())
    if user.pk is None:
        user.save()
    grant = {"role": invitation.role, "sees_ink": invitation.sees_ink, "last_day": invitation.last_day}
    membership, _ = Membership.objects.update_or_create(grant, study=invitation.study, user=user)
    invitation.delete()
    audit(membership.study, user, "role given", _describe(user.username, membership))
    return membership


@transaction.atomic
def revoke_invitation(access: Access, invitation: Invitation) -> None:
    audit(access.study, access.user, "invitation revoked", _describe(invitation.note, invitation))
    invitation.delete()


@transaction.atomic
def change_membership(access: Access, membership: Membership) -> None:
    membership.save()
    audit(access.study, access.user, "role changed", _describe(membership.user.username, membership))


@transaction.atomic
def end_membership(access: Access, membership: Membership) -> None:
    audit(access.study, access.user, "role removed", _describe(membership.user.username, membership))
    membership.delete()


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _describe(who: str, grant: Grant) -> str:
    ink = "may see ink" if grant.sees_ink else "may not see ink"
    return f"{who or 'unnamed'}: {grant.role}, {ink}" + (
        f", until {grant.last_day}" if grant.last_day else ""
    )
