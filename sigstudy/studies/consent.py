"""Withdrawal of consent, and erasure."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from sigstudy.studies.changes import audit, changing
from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import AuditEntry, Study, Subject
from sigstudy.studies.removal import Cause, Removal, remove
from sigstudy.studies.scrubbing import note_erasure, scrub


def set_withdrawn(subject: Subject, withdrawn: bool, user: User | None) -> None:
    if withdrawn == (subject.withdrawn_at is not None):
        return
    with changing(subject.study):
        subject.withdrawn_at = timezone.now() if withdrawn else None
        subject.save(update_fields=["withdrawn_at"])
        audit(subject.study, user, "consent withdrawn" if withdrawn else "consent restored", subject=subject)


def erase_subject(subject: Subject, user: User | None) -> AuditEntry:
    """Removes all that the subject gave and all that was derived from it. Returns the receipt."""
    study = subject.study
    with changing(study):
        subject.refresh_from_db()  # raises if someone else was quicker, so there is only one receipt
        counts = remove(Removal.of_subjects(study, Cause.ERASURE, [subject.pk]))
        transaction.on_commit(scrub)
        detail = f"Signatures erased: {counts['signatures']}. Analyses affected: {counts['analyses']}."
        return audit(study, user, "subject erased", detail)


@transaction.atomic
def erase_study(study: Study) -> None:
    note_erasure()
    lock_study(study.pk).delete()
    transaction.on_commit(scrub)
