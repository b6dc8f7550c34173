"""Withdrawal of consent, and erasure."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from sigstudy.extensions import ERASERS, call_each
from sigstudy.runs.erasure import erase_from_runs, stop_analyses
from sigstudy.server.scrubbing import scrubbing_afterwards
from sigstudy.studies.changes import audit, changing
from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import AuditEntry, Study, Subject


def set_withdrawn(subject: Subject, withdrawn: bool, user: User | None) -> None:
    with changing(subject.study):
        subject.withdrawn_at = timezone.now() if withdrawn else None
        subject.save(update_fields=["withdrawn_at"])
        if withdrawn:
            stop_analyses(subject.study, "A subject withdrew consent while this was running.")
        audit(subject.study, user, "consent withdrawn" if withdrawn else "consent restored", subject=subject)


def erase_subject(subject: Subject, user: User | None) -> AuditEntry:
    """Removes all that the subject gave and all that was derived from it. Returns the receipt."""
    study = subject.study
    with scrubbing_afterwards(), changing(study):
        Study.objects.filter(pk=study.pk).update(erasures=F("erasures") + 1)
        signature_ids = set(study.signatures.filter(session__subject=subject).values_list("pk", flat=True))
        stop_analyses(study, "A subject was erased while this was running.")
        affected = erase_from_runs(subject, signature_ids)
        call_each(ERASERS, subject)
        study.audit_entries.filter(subject=subject).update(detail="(concerned a subject who was erased)")
        subject.delete()
        detail = f"Signatures erased: {len(signature_ids)}. Analyses affected: {affected}."
        return audit(study, user, "subject erased", detail)


def erase_study(study: Study) -> None:
    with scrubbing_afterwards(), transaction.atomic():
        lock_study(study.pk).delete()
