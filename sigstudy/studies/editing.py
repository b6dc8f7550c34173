"""Creating, editing and removing a study's records by hand, each with its audit entry."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction
from django.forms import ModelForm

from sigstudy.pen.metadata.roster import VALUES
from sigstudy.pen.variables import SUBJECT
from sigstudy.studies import signals
from sigstudy.studies.access import Access
from sigstudy.studies.changes import audit, changing, data_changed
from sigstudy.studies.models import Session, StoredSignature, Study, Subject
from sigstudy.studies.roles import Role
from sigstudy.studies.variable_forms import PREFIX, ValuesForm

Record = Subject | Session | StoredSignature

_NOUNS = {Subject: "subject", Session: "session", StoredSignature: "signature"}
_NAMES = ("code", "label")


@transaction.atomic
def create_study(study: Study, user: User) -> Study:
    study.save()
    study.memberships.create(user=user, role=Role.ADMIN, sees_ink=True)
    audit(study, user, "study created")
    return study


@transaction.atomic
def update_study(access: Access, form: ModelForm) -> None:
    if not form.has_changed():
        return
    form.instance.save(update_fields=form.changed_data)  # the other fields are changed by workers meanwhile
    audit(access.study, access.user, "study edited", ", ".join(form.changed_data))
    if "start_date" in form.changed_data:
        data_changed(access.study)


def set_session_order(access: Access, labels: list[str]) -> None:
    study, before = access.study, {"session_order": access.study.session_order}
    if labels != study.session_order:
        with changing(study):
            study.session_order = labels
            study.save(update_fields=["session_order"])
            signals.record_edited.send(study, record=study, before=before)
            audit(study, access.user, "study edited", "order of sessions")


def save_record(access: Access, form: ModelForm) -> Record:
    """The log names the fields that changed, and never their values."""
    record: Record = form.instance
    values = form.changed_values if isinstance(form, ValuesForm) else {}
    fields = [name for name in form.changed_data if not name.startswith(PREFIX)]
    if form.has_changed():
        with changing(access.study):
            if values and not isinstance(record, StoredSignature):
                _set_values(access.study, record, values)
            if record.pk is None:
                record.save()
                audit_record(access, record, "created")
            else:
                _save_edit(access, record, {name: form.initial[name] for name in fields})
                audit_record(access, record, "edited", ", ".join([*fields, *values]))
    return record


def remove_record(access: Access, record: Session | StoredSignature) -> None:
    """Unlike `removal.remove`, it leaves finished analyses as they are."""
    with changing(access.study):
        audit_record(access, record, "removed")
        if isinstance(record, Session) and (values := values_left_to_subject(record)):
            record.subject.values |= values
            record.subject.save(update_fields=[VALUES])
        record.delete()
        signals.signatures_changed.send(access.study, subject_ids=[_subject_of(record).pk])


def values_left_to_subject(session: Session) -> dict[str, str]:
    """Those of the subject's own variables that a long table gave at this session alone."""
    subject = session.subject
    shared = subject.study.variables.filter(of=SUBJECT).values_list("name", flat=True)
    others = subject.sessions.exclude(pk=session.pk).values_list(VALUES, flat=True)
    alone = set(shared).difference(subject.values, *others)
    return {name: text for name, text in session.values.items() if name in alone}


def set_exclusion(access: Access, signatures: Iterable[StoredSignature], reason: str) -> None:
    """An empty reason takes them back in."""
    if changed := [each for each in signatures if each.excluded_reason != reason]:
        with changing(access.study):
            for signature in changed:
                signature.excluded_reason = reason
                signature.save(update_fields=["excluded_reason"])
                audit_record(access, signature, "excluded" if reason else "included", reason)


def set_kind(access: Access, signatures: Iterable[StoredSignature], genuine: bool) -> None:
    if changed := [each for each in signatures if each.genuine != genuine]:
        with changing(access.study):
            for signature in changed:
                signature.genuine = genuine
                signature.save(update_fields=["genuine"])
                audit_record(access, signature, "edited", "genuine")
            subject_ids = sorted({each.session.subject_id for each in changed})
            signals.signatures_changed.send(access.study, subject_ids=subject_ids)


def _set_values(study: Study, record: Subject | Session, values: dict[str, str]) -> None:
    """A subject's variable may have come in a long table, and so be with their sessions."""
    record.values = {name: text for name, text in (record.values | values).items() if text}
    record.by_hand |= any(values.values())
    if record.pk is None:
        return
    signals.record_edited.send(study, record=record, before={VALUES: list(values)})
    if isinstance(record, Subject):
        shared = list(study.variables.filter(name__in=values, of=SUBJECT).values_list("name", flat=True))
        for session in record.sessions.all():
            session.values = {name: text for name, text in session.values.items() if name not in shared}
            session.save(update_fields=[VALUES])
            signals.record_edited.send(study, record=session, before={VALUES: shared})


def _save_edit(access: Access, record: Record, before: dict[str, object]) -> None:
    if not isinstance(record, StoredSignature):
        record.by_hand |= any(
            getattr(record, name) not in (None, "") for name in before if name not in _NAMES
        )
    if isinstance(record, Subject) and "code" in before:
        record.former_codes.append(before["code"])
    record.save()
    signals.record_edited.send(access.study, record=record, before=before)
    if isinstance(record, StoredSignature):
        signals.signatures_changed.send(access.study, subject_ids=[_subject_of(record).pk])


def _subject_of(record: Record) -> Subject:
    owner = record.session if isinstance(record, StoredSignature) else record
    return owner.subject if isinstance(owner, Session) else owner


def audit_record(access: Access, record: Record, verb: str, note: str = "") -> None:
    audit(
        access.study,
        access.user,
        f"{_NOUNS[type(record)]} {verb}",
        f"{record}: {note}" if note else str(record),
        _subject_of(record),
        record if isinstance(record, StoredSignature) else None,
    )
