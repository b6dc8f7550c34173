"""Changes to accounts. Each study whose readers they change gets an audit entry."""

from django.contrib.auth.models import User
from django.db import transaction

from sigstudy.accounts.forms import UserForm
from sigstudy.studies.access import visible_studies
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Study


@transaction.atomic
def save_user(form: UserForm, admin: User) -> None:
    user: User = form.instance
    if user.pk is None:
        user.set_unusable_password()
    user.save()
    if "is_superuser" in form.changed_data:
        now = "a site administrator" if user.is_superuser else "no longer a site administrator"
        for study in Study.objects.all():
            audit(study, admin, "role changed", f"{user}: {now}")


@transaction.atomic
def remove_user(user: User, admin: User) -> None:
    for study in visible_studies(user):
        audit(study, admin, "role removed", f"{user}: account removed")
    user.delete()
