"""Changes to accounts. Each study whose readers they change gets an audit entry."""

from django.contrib.auth.models import User
from django.db import transaction

from sigstudy.accounts.forms import UserForm
from sigstudy.accounts.links import password_path
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Study


@transaction.atomic
def save_user(form: UserForm, admin: User) -> None:
    user: User = form.instance
    is_new = user.pk is None
    if is_new:
        user.set_unusable_password()
    user.save()
    if "is_active" in form.changed_data and not is_new:
        _log(user, admin, "account reactivated" if user.is_active else "account deactivated", str(user))
    if "username" in form.changed_data and not is_new:
        _log(user, admin, "account renamed", f"{form.initial['username']}: now {user}")
    if "is_superuser" in form.changed_data:
        now = "a site administrator" if user.is_superuser else "no longer a site administrator"
        for study in Study.objects.all():
            audit(study, admin, "role changed", f"{user}: {now}")


def give_password_link(user: User, admin: User) -> str:
    """Whoever holds the link can act as `user`."""
    _log(user, admin, "password link made", str(user))
    return password_path(user)


def log_password_chosen(user: User) -> None:
    _log(user, user, "password link used", str(user))


@transaction.atomic
def remove_user(user: User, admin: User) -> None:
    _log(user, admin, "role removed", f"{user}: account removed")
    user.delete()


def _log(user: User, actor: User, action: str, detail: str) -> None:
    """Also where the role has expired, since an admin may extend it."""
    for study in Study.objects.all() if user.is_superuser else Study.objects.filter(memberships__user=user):
        audit(study, actor, action, detail)
