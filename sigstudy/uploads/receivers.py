"""What edits by hand and removals do to uploads."""

from typing import Any

from django.dispatch import receiver

from sigstudy.studies import signals
from sigstudy.studies.models import Session, StoredSignature, Study, Subject
from sigstudy.studies.removal import Removal
from sigstudy.uploads.facts import Record, follow_recordings, forget_typed_over, unfounded
from sigstudy.uploads.flags import check_after_edit
from sigstudy.uploads.preview.corrections import note_rename
from sigstudy.uploads.preview.steps import read_waiting_again
from sigstudy.uploads.preview.task_names import follow_task_renames, forget_names_of_the_erased
from sigstudy.uploads.review.rereading import check_if_due
from sigstudy.uploads.undo.forgetting import forget_subjects
from sigstudy.uploads.undo.move import carry_implied_facts
from sigstudy.uploads.variables import forget_variable


@receiver(signals.record_edited)
def follow_edit(sender: Study, record: Record | StoredSignature, before: dict[str, Any], **_: object) -> None:
    if not isinstance(record, StoredSignature):
        forget_typed_over(record, before)
    elif "session" in before and (upload := sender.uploads.filter(origins=record.pk).first()):
        carry_implied_facts(upload, [record.pk], Session.objects.get(pk=before["session"]), record.session)
        unfounded(sender.subjects.filter(pk=record.session.subject_id))[0].delete()
    if isinstance(record, Subject) and "code" in before:
        note_rename(sender, before["code"], None, record.code)
    if isinstance(record, Session) and "label" in before:
        note_rename(sender, record.subject.code, before["label"], record.label)


@receiver(signals.signatures_changed)
def follow_signatures(sender: Study, subject_ids: list[int], **_: object) -> None:
    follow_recordings(sender, Session.objects.filter(subject__in=subject_ids))
    check_after_edit(sender, subject_ids)


@receiver(signals.tasks_renamed)
def follow_tasks(sender: Study, names: dict[str, str], **_: object) -> None:
    follow_task_renames(sender, names)


@receiver(signals.removing)
def follow_removal(sender: Study, removal: Removal, **_: object) -> None:
    forget_names_of_the_erased(removal)
    forget_subjects(removal)


@receiver(signals.variable_removed)
def follow_variable(sender: Study, name: str, **_: object) -> None:
    forget_variable(sender, name)


@receiver(signals.catching_up)
def follow_release(sender: Study, **_: object) -> None:
    check_if_due(sender)
    read_waiting_again(sender)
