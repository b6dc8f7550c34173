"""The subject-by-session grid: what is complete, missing or flagged."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import mode

from django.db.models import Count, Q

from sigstudy.pen.schedule import Schedule
from sigstudy.pen.tasks import SIGNATURE, in_task_order
from sigstudy.studies.models import FLAGGED, Session, StoredSignature, Subject


@dataclass(frozen=True)
class Column:
    label: str
    tasks: list[str]  # the same in every column
    usual: list[int]  # genuine recordings of each

    @property
    def usual_count(self) -> int:
        return sum(self.usual)

    @property
    def names_tasks(self) -> bool:
        return self.tasks != [SIGNATURE]


@dataclass(frozen=True)
class Cell:
    session: Session
    counts: list[int]  # of each task: genuine, and not excluded
    flagged: int  # of those
    short: bool  # of any task

    @property
    def usable(self) -> int:
        return sum(self.counts)


def session_grid(
    schedule: Schedule, subjects: list[Subject]
) -> tuple[list[Column], list[tuple[Subject, list[Cell | None]]]]:
    """A column for each label that these subjects have; a missed session is None."""
    kept = StoredSignature.objects.filter(session__subject__in=subjects, excluded_reason="")
    usable, flagged = Counter[tuple[int, str]](), Counter[int]()
    for session_id, task, genuine, with_flags in kept.values_list("session", "task").annotate(
        usable=Count("pk", filter=Q(genuine=True)), flagged=Count("pk", filter=Q(genuine=True) & FLAGGED)
    ):
        usable[session_id, task] = genuine
        flagged[session_id] += with_flags
    tasks = in_task_order(task for _, task in usable) or [SIGNATURE]

    by_label, by_id = defaultdict[str, list[Session]](list), {subject.pk: subject for subject in subjects}
    for session in Session.objects.filter(subject__in=subjects):
        session.subject = by_id[session.subject_id]
        by_label[session.label].append(session)
    columns, cells = [], {}
    for label in (label for label in schedule.labels if label in by_label):
        counts = {session: [usable[session.pk, task] for task in tasks] for session in by_label[label]}
        usual = [mode(sorted(of_task, reverse=True)) for of_task in zip(*counts.values(), strict=True)]
        columns.append(Column(label, tasks, usual))
        for session, own in counts.items():
            short = not any(own) or any(count < most for count, most in zip(own, usual, strict=True))
            cells[session.subject_id, label] = Cell(session, own, flagged[session.pk], short)
    return columns, [(subject, [cells.get((subject.pk, c.label)) for c in columns]) for subject in subjects]
