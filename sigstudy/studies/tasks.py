"""A study's tasks, which are those of its recordings, and changing them."""

from typing import Any

from django.db.models import Count, QuerySet

from sigstudy.pen.errors import first_few
from sigstudy.pen.tasks import SIGNATURE, in_task_order
from sigstudy.studies import signals
from sigstudy.studies.access import Access
from sigstudy.studies.changes import audit, changing
from sigstudy.studies.models import StoredSignature, Study


def count_by_task(recordings: QuerySet[Any]) -> dict[str, int]:
    """Signatures first."""
    counts = dict(recordings.order_by().values_list("task").annotate(Count("pk")))
    return {task: counts[task] for task in in_task_order(counts)}


def tasks_of(study: Study) -> dict[str, int]:
    """With the number of recordings of each."""
    return count_by_task(study.signatures.all())


def task_choices(study: Study, *more: str) -> list[str]:
    return in_task_order([SIGNATURE, *tasks_of(study), *more])


def worth_showing(tasks: dict[str, int]) -> dict[str, int]:
    """None where there are only signatures: such a study's pages do not speak of tasks."""
    return tasks if tasks.keys() - {SIGNATURE} else {}


def set_task(access: Access, recordings: QuerySet[StoredSignature], task: str) -> int:
    """Counts those that changed. Giving it all of a task renames that, or merges it into another."""
    changed = recordings.exclude(task=task)
    if not (before := count_by_task(changed)):
        return 0
    with changing(access.study):
        subject_ids = list(changed.order_by().values_list("session__subject", flat=True).distinct())
        count = changed.update(task=task)
        detail = f"From {first_few(list(before))} to {task}. Recordings: {count:,}."
        audit(access.study, access.user, "task changed", detail)
        signals.signatures_changed.send(access.study, subject_ids=subject_ids)
        if gone := before.keys() - tasks_of(access.study).keys():
            signals.tasks_renamed.send(access.study, names=dict.fromkeys(gone, task))
    return count
