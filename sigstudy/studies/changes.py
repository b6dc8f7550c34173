"""What every write to a study goes through: the lock, the audit log and the rerun of analyses."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from sigstudy.studies import signals
from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import AuditEntry, StoredSignature, Study, Subject


def audit(
    study: Study,
    user: User | None,
    action: str,
    detail: str = "",
    subject: Subject | None = None,
    signature: StoredSignature | None = None,
) -> AuditEntry:
    """An entry whose detail names a subject or a signature must give them, so that a removal clears it."""
    actor = user.get_username() if user else "command line"
    return study.audit_entries.create(
        actor=actor, action=action, detail=detail, subject=subject, signature=signature
    )


def data_changed(study: Study) -> None:
    """Outdates finished analyses, which starts the default ones. Call it in the changing transaction."""
    synthetic = study.signatures.filter(synthetic=True).exists()
    Study.objects.filter(pk=study.pk).update(revision=F("revision") + 1, synthetic=synthetic)
    study.refresh_from_db(fields=["revision", "settings", "synthetic"])
    signals.data_changed.send(study)


@contextmanager
def changing(study: Study) -> Iterator[None]:
    """A transaction that changes what analyses take as input."""
    with transaction.atomic():
        lock_study(study.pk)
        yield
        data_changed(study)


def save_setting(study: Study, topic: str, value: Any) -> None:
    """Sets one topic of `study.settings`, keeping what others have saved meanwhile."""
    with transaction.atomic():
        study.settings = lock_study(study.pk).settings | {topic: value}
        study.save(update_fields=["settings"])
