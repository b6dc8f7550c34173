"""Which task each staged recording is of."""

from django.db.models import Exists, OuterRef

from sigstudy.pen.metadata.task_labels import ask_about
from sigstudy.uploads.models import Status, Upload


def unclear_labels(upload: Upload) -> list[str]:
    """Those that a new recording still has as its task, without anyone having said so."""
    if not (unclear := upload.corrections.get("unclear")):
        return []
    waiting = upload.readings.filter(status=Status.READY, task_by_hand=False)
    found = set(waiting.values_list("task", flat=True).distinct())
    return [label for label in unclear if label in found]


def task_questions(upload: Upload) -> list[str]:
    """Open ones, each with the option that answers it."""
    return [ask_about(labels)] if (labels := unclear_labels(upload)) else []


def count_under_other_tasks(upload: Upload) -> int:
    """The duplicates that the study holds under another task."""
    same = upload.study.signatures.filter(digest=OuterRef("digest"))
    duplicates = upload.readings.filter(status=Status.DUPLICATE)
    return duplicates.filter(Exists(same), ~Exists(same.filter(task=OuterRef("task")))).count()
