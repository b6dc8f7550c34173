"""The new names of tasks that a study remembers. Each stays with the upload that taught it."""

import re
from collections.abc import Callable

from django.db.models import Q, QuerySet

from sigstudy.pen.tasks import SIGNATURE, renamed, tidy_task, usual_task
from sigstudy.studies.models import Study
from sigstudy.studies.removal import Cause, Removal
from sigstudy.uploads.models import Upload

Names = dict[str, str]

_PIECE = re.compile(r"[^\W\d_]+|[0-9]+")


def taught_names(study: Study) -> Names:
    lessons = _teachers(study).values_list("corrections", flat=True)
    return {old: new for each in lessons for old, new in each["taught"].items()}


def lessons_of(upload: Upload) -> Names:
    """What its answers add to the study's names."""
    told = upload.corrections
    named = {tidy_task(old): tidy_task(new) for old, new in told.get("task_names", {}).items()}
    own = _lasting(renamed(renamed(told.get("repeats", {}), named), told.get("renamed_tasks", {})))
    known = taught_names(upload.study) if own else {}
    return {old: new for old, new in renamed(known, own).items() if old in own or known[old] != new}


def follow_task_renames(study: Study, names: Names) -> None:
    """After an admin has changed all recordings of these tasks."""
    holders = study.origins.filter(signature__task__in=names.values()).values("upload")
    done = study.uploads.filter(state=Upload.State.DONE)
    _revise(
        done.filter(Q(pk__in=holders) | Q(corrections__has_key="taught")),
        lambda taught: _lasting(renamed(taught, names)),
    )


def forget_task_names(study: Study, keep: Callable[[str], bool]) -> None:
    _revise(_teachers(study), lambda taught: {old: new for old, new in taught.items() if keep(old)})


def forget_names_of_the_erased(removal: Removal) -> None:
    """A label that nobody else's file bears may be their name."""

    def is_borne(label: str) -> bool:
        others = removal.study.signatures.exclude(session__subject__in=removal.subjects)
        return others.filter(*(Q(file__icontains=piece) for piece in _PIECE.findall(label))).exists()

    if removal.cause == Cause.ERASURE:
        forget_task_names(removal.study, keep=is_borne)


def _teachers(study: Study) -> QuerySet[Upload]:
    return study.uploads.filter(corrections__has_key="taught").order_by("pk")


def _lasting(names: Names) -> Names:
    """To rename signatures, or to call spirals circles, corrects some files and is no rule for others."""
    return {
        old: new
        for old, new in names.items()
        if old != SIGNATURE and not (usual_task(old) and usual_task(new))
    }


def _revise(uploads: QuerySet[Upload], change: Callable[[Names], Names]) -> None:
    for upload in uploads:
        before = upload.corrections.pop("taught", {})
        if (after := change(before)) != before:
            upload.set(corrections=upload.corrections | ({"taught": after} if after else {}))
