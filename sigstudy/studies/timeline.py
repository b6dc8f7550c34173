"""When sessions took place: their order, the time between them, and the subject's age at each."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from sigstudy.pen.walking import natural_order
from sigstudy.studies.models import Session, Subject

DAYS_PER_YEAR = 365.25
OLDEST_AGE = 120


@dataclass(frozen=True)
class Visit:
    session: Session
    elapsed_days: float | None  # since the subject's first session
    age: float | None  # years


def age_on(subject: Subject, day: date) -> float | None:
    """Years, whose whole part is the age in birthdays. A birth year alone counts from 1 July."""
    born = subject.birth_date or (date(subject.birth_year, 7, 1) if subject.birth_year else None)
    if born is None:
        return None
    within_year = date(2000, day.month, day.day) - date(2000, born.month, born.day)  # 2000 has 29 February
    return day.year - born.year + within_year.days / 366


def visits(subject: Subject, sessions: Iterable[Session], start_date: date | None) -> list[Visit]:
    """One subject's sessions, earliest first. If any has no time, they go in the order of their labels."""
    ordered = sorted(sessions, key=lambda session: natural_order(session.label))
    origin = _day_of_offset_zero(ordered, start_date)
    dates = {session.pk: _date_of(session, origin) for session in ordered}
    days: dict[int, float | None] = {pk: day.toordinal() if day else None for pk, day in dates.items()}
    offsets = {session.pk: session.offset_days for session in ordered}
    if list(offsets.values()).count(None) < list(days.values()).count(None):
        days = offsets
    if None not in days.values():
        ordered.sort(key=lambda session: days[session.pk] or 0)
    first = days[ordered[0].pk] if ordered else None
    return [
        Visit(
            session,
            None if first is None or (day := days[session.pk]) is None else day - first,
            age_on(subject, on) if (on := dates[session.pk]) else None,
        )
        for session in ordered
    ]


def _day_of_offset_zero(sessions: list[Session], start_date: date | None) -> date | None:
    for session in sessions:
        if session.date and session.offset_days is not None:
            return session.date - timedelta(days=round(session.offset_days))
    return start_date


def _date_of(session: Session, origin: date | None) -> date | None:
    if session.date or origin is None or session.offset_days is None:
        return session.date
    return origin + timedelta(days=round(session.offset_days))
