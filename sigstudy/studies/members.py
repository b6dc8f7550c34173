"""Giving, changing and ending roles in a study. Call each write under the study's lock."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from sigstudy.studies.access import Access
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Grant, Invitation, Membership, not_expired
from sigstudy.studies.roles import Role

LINK_LIFETIME = timedelta(days=7)


def invite(access: Access, invitation: Invitation) -> str:
    """Returns the link's token, of which only a hash is stored."""
    token = secrets.token_urlsafe(32)
    invitation.study, invitation.invited_by, invitation.token_hash = access.study, access.user, _hash(token)
    invitation.link_expires_at = timezone.now() + LINK_LIFETIME
    invitation.save()
    audit(access.study, access.user, "invitation made", _describe(invitation.note, invitation))
    return token


def open_invitations() -> QuerySet[Invitation]:
    """An invitation holds only while whoever made it could make it again."""
    still_admin = _admins().filter(study=OuterRef("study"), user=OuterRef("invited_by"))
    return Invitation.objects.filter(
        not_expired(),
        Q(Exists(still_admin)) | Q(invited_by__is_superuser=True, invited_by__is_active=True),
        link_expires_at__gt=timezone.now(),
        accepted_by=None,
    )


def find_invitation(token: str) -> Invitation | None:
    """Open or not."""
    return Invitation.objects.filter(token_hash=_hash(token)).first()


def accept_invitation(invitation: Invitation, user: User) -> None:
    """Uses up the link, and saves `user` if they are new."""
    if user.pk is None:
        user.save()
    memberships = invitation.study.memberships
    membership = memberships.filter(user=user).first() or Membership(study=invitation.study, user=user)
    membership.role, membership.sees_ink = invitation.role, invitation.sees_ink
    membership.last_day = invitation.last_day
    _keep_an_admin(membership, user, stays_admin=membership.role == Role.ADMIN)
    membership.save()
    invitation.accepted_by = user
    invitation.save()
    audit(membership.study, user, "role given", _describe(user.username, membership))


def revoke_invitation(access: Access, invitation: Invitation) -> None:
    audit(access.study, access.user, "invitation revoked", _describe(invitation.note, invitation))
    invitation.delete()


def change_membership(access: Access, membership: Membership) -> None:
    _keep_an_admin(membership, access.user, stays_admin=membership.role == Role.ADMIN)
    membership.save()
    audit(access.study, access.user, "role changed", _describe(membership.user.username, membership))


def end_membership(access: Access, membership: Membership) -> None:
    _keep_an_admin(membership, access.user, stays_admin=False)
    audit(access.study, access.user, "role removed", _describe(membership.user.username, membership))
    membership.delete()


def _admins() -> QuerySet[Membership]:
    return Membership.objects.filter(not_expired(), role=Role.ADMIN, user__is_active=True)


def _keep_an_admin(membership: Membership, actor: User, stays_admin: bool) -> None:
    """A site administrator keeps every right anyway."""
    admins = list(_admins().filter(study=membership.study).values_list("pk", flat=True))
    if admins == [membership.pk] and not stays_admin and not actor.is_superuser:
        raise ValidationError("You are this study’s only admin. Make someone else an admin first.")


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _describe(who: str, grant: Grant) -> str:
    ink = "may see ink" if grant.sees_ink else "may not see ink"
    return f"{who or 'unnamed'}: {grant.role}, {ink}" + (
        f", until {grant.last_day}" if grant.last_day else ""
    )
