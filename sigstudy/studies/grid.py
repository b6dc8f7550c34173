"""The subject-by-session grid: what is complete, missing or flagged."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import mode

from django.db.models import Count, Q

from sigstudy.pen.schedule import Schedule
from sigstudy.studies.models import Session, Subject


@dataclass(frozen=True)
class Column:
    label: str
    usual_count: int  # of genuine signatures


@dataclass(frozen=True)
class Cell:
    session: Session
    usable: int  # genuine, and not excluded
    flagged: int
    short: bool


def session_grid(
    schedule: Schedule, subjects: list[Subject]
) -> tuple[list[Column], list[tuple[Subject, list[Cell | None]]]]:
    """A column for each label that these subjects have; a missed session is None."""
    kept = Q(signatures__excluded_reason="")
    sessions = Session.objects.filter(subject__in=subjects).annotate(
        usable=Count("signatures", filter=kept & Q(signatures__genuine=True)),
        flagged=Count("signatures", filter=kept & Q(signatures__flags__gt="")),
    )
    counts, by_id = defaultdict(list), {subject.pk: subject for subject in subjects}
    for session in sessions:
        session.subject = by_id[session.subject_id]
        counts[session.label].append(session.usable)
    labels = [label for label in schedule.labels if label in counts]
    usual = {label: mode(sorted(counts[label], reverse=True)) for label in labels}
    cells = {
        (s.subject_id, s.label): Cell(s, s.usable, s.flagged, short=s.usable < max(usual[s.label], 1))
        for s in sessions
    }
    rows = [(subject, [cells.get((subject.pk, label)) for label in labels]) for subject in subjects]
    return [Column(label, usual[label]) for label in labels], rows
