"""What every write to a study goes through: the lock, the audit log and the rerun of analyses."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from sigstudy.runs.lifecycle import restart_default_analyses
from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import AuditEntry, Study, Subject


def audit(
    study: Study, user: User | None, action: str, detail: str = "", subject: Subject | None = None
) -> AuditEntry:
    """An entry whose detail names a subject or their files must give `subject`, so that erasure clears it."""
    actor = user.get_username() if user else "command line"
    return AuditEntry.objects.create(study=study, actor=actor, action=action, detail=detail, subject=subject)


def data_changed(study: Study) -> None:
    """Outdates finished analyses and starts the default ones. Call it in the changing transaction."""
    Study.objects.filter(pk=study.pk).update(revision=F("revision") + 1)
    study.refresh_from_db(fields=["revision", "settings"])
    restart_default_analyses(study)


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
