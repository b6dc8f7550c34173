"""Creating, editing and removing a study's records, each with its audit entry."""

from django.contrib.auth.models import User
from django.db import transaction
from django.forms import ModelForm

from sigstudy.extensions import QUALITY_CHECKS, call_each
from sigstudy.studies.access import Access
from sigstudy.studies.changes import audit, changing, data_changed
from sigstudy.studies.models import Session, StoredSignature, Study, Subject
from sigstudy.studies.roles import Role

Record = Subject | Session | StoredSignature

_NOUNS = {Subject: "subject", Session: "session", StoredSignature: "signature"}


@transaction.atomic
def create_study(study: Study, user: User) -> Study:
    study.save()
    study.memberships.create(user=user, role=Role.ADMIN, sees_ink=True)
    audit(study, user, "study created")
    return study


@transaction.atomic
def update_study(access: Access, form: ModelForm) -> None:
    form.instance.save(update_fields=form.changed_data)  # the other fields are changed by workers meanwhile
    audit(access.study, access.user, "study edited", ", ".join(form.changed_data))
    if "start_date" in form.changed_data:
        data_changed(access.study)


def save_record(access: Access, form: ModelForm) -> Record:
    """The log names the fields that changed, and never their values."""
    record: Record = form.instance
    if form.has_changed():
        with changing(access.study):
            if record.pk is None:
                record.save()
                _audit(access, record, "created")
            else:
                record.save(update_fields=form.changed_data)
                _audit(access, record, "edited", ", ".join(form.changed_data))
                call_each(QUALITY_CHECKS, access.study, [_subject_of(record).pk])
    return record


def remove_record(access: Access, record: Session | StoredSignature) -> None:
    with changing(access.study):
        _audit(access, record, "removed")
        record.delete()
        call_each(QUALITY_CHECKS, access.study, [_subject_of(record).pk])


def set_exclusion(access: Access, signature: StoredSignature, reason: str) -> None:
    """An empty reason takes the signature back in."""
    with changing(access.study):
        signature.excluded_reason = reason
        signature.save(update_fields=["excluded_reason"])
        _audit(access, signature, "excluded" if reason else "included", reason)


def _subject_of(record: Record) -> Subject:
    owner = record.session if isinstance(record, StoredSignature) else record
    return owner.subject if isinstance(owner, Session) else owner


def _audit(access: Access, record: Record, verb: str, note: str = "") -> None:
    detail = f"{record}: {note}" if note else str(record)
    audit(access.study, access.user, f"{_NOUNS[type(record)]} {verb}", detail, _subject_of(record))
