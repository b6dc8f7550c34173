"""The one way in which subjects and signatures leave a study without a trace: for erasure, undo and move."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import models
from django.db.models import F, Q, QuerySet

from sigstudy.studies import signals
from sigstudy.studies.models import AuditEntry, Session, StoredSignature, Study, Subject
from sigstudy.studies.scrubbing import note_erasure, note_undoing


class Cause(models.TextChoices):
    ERASURE = "erasure", "a subject who took part was erased"
    UNDO = "undo", "an upload that it had read was undone"
    MOVE = "move", "it held a subject who existed only through misfiled signatures"


@dataclass(frozen=True)
class Removal:
    study: Study
    cause: Cause
    subjects: QuerySet[Subject]
    signatures: QuerySet[StoredSignature]  # those of `subjects`, and any others
    departing: Sequence[int] = ()  # ids of signatures that stay in the study, but under another subject

    @classmethod
    def of_subjects(cls, study: Study, cause: Cause, ids: list[int]) -> "Removal":
        theirs = StoredSignature.objects.filter(session__in=Session.objects.filter(subject__in=ids))
        return cls(study, cause, Subject.objects.filter(pk__in=ids), theirs)

    @classmethod
    def of_signatures(cls, study: Study, cause: Cause, ids: list[int]) -> "Removal":
        return cls(study, cause, Subject.objects.none(), StoredSignature.objects.filter(pk__in=ids))

    @property
    def audit_entries(self) -> QuerySet[AuditEntry]:
        return self.study.audit_entries.filter(
            Q(subject__in=self.subjects) | Q(signature__in=self.signatures)
        )


def remove(removal: Removal) -> Counter[str]:
    """Call it inside `changing(study)`. Returns what the apps counted, for a receipt."""
    if removal.cause == Cause.ERASURE:
        note_erasure()
    elif subject_ids := set(removal.subjects.values_list("pk", flat=True)):
        note_undoing(subject_ids)
    elif not removal.signatures.exists():
        return Counter()
    Study.objects.filter(pk=removal.study.pk).update(removals=F("removals") + 1)
    counts = Counter(signatures=removal.signatures.count())
    for _, counted in signals.removing.send(removal.study, removal=removal):
        counts.update(counted or {})
    removal.audit_entries.update(detail="(concerned data that has been removed)")
    removal.signatures.only("pk").delete()
    removal.subjects.delete()
    return counts


def others_work(removal: Removal, user: User) -> list[str]:
    """What other people made or decided that the removal would destroy, in words that name no subject."""
    entries = removal.audit_entries.filter(signature__isnull=False, action__startswith="signature ")
    editors = entries.exclude(actor=user.get_username()).values_list("actor", flat=True).distinct()
    work = [f"Exclusions or edits of signatures, by {editor}" for editor in sorted(editors)]
    for _, listed in signals.weighing_removal.send(removal.study, removal=removal, user=user):
        work.extend(listed or ())
    return work
