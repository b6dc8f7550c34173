"""The subject-by-session grid: what is complete, missing or flagged."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median, mode

from django.db.models import Count, Q

from sigstudy.pen.walking import natural_order
from sigstudy.studies.models import Session, Study, Subject
from sigstudy.studies.timeline import visits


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
    study: Study, subjects: list[Subject]
) -> tuple[list[Column], list[tuple[Subject, list[Cell | None]]]]:
    """A column for each label that these subjects have; a missed session is None."""
    kept = Q(signatures__excluded_reason="")
    sessions = Session.objects.filter(subject__in=subjects).annotate(
        usable=Count("signatures", filter=kept & Q(signatures__genuine=True)),
        flagged=Count("signatures", filter=kept & Q(signatures__flags__gt="")),
    )
    by_subject, counts, places = defaultdict(list), defaultdict(list), defaultdict(list)
    for session in sessions:
        by_subject[session.subject_id].append(session)
        counts[session.label].append(session.usable)
    for subject in subjects:
        for place, visit in enumerate(visits(subject, by_subject[subject.pk], study.start_date)):
            visit.session.subject = subject
            places[visit.session.label].append(place)

    labels = sorted(places, key=lambda label: (median(places[label]), natural_order(label)))
    usual = {label: mode(sorted(counts[label], reverse=True)) for label in labels}
    cells = {
        (s.subject_id, s.label): Cell(s, s.usable, s.flagged, short=s.usable < max(usual[s.label], 1))
        for s in sessions
    }
    rows = [(subject, [cells.get((subject.pk, label)) for label in labels]) for subject in subjects]
    return [Column(label, usual[label]) for label in labels], rows
