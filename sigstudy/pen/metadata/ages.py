"""A subject's age, exactly and as coarsely as results may give it."""

import datetime
import math
from collections.abc import Sequence

from sigstudy.pen.schedule import DAYS_PER_YEAR, Visit

Birth = datetime.date | int  # a year, where the date is not known
OLDEST, YOUNGEST = 120, 3  # years, at a session


def birth_year(birth: Birth) -> int:
    return birth if isinstance(birth, int) else birth.year


def exact_age(birth: Birth, day: datetime.date) -> float:
    """Years, whose whole part is the age in birthdays. Beside the session's date, it gives the birth date."""
    born = _as_date(birth)
    in_a_leap_year = datetime.date(2000, day.month, day.day) - datetime.date(2000, born.month, born.day)
    return day.year - born.year + in_a_leap_year.days / 366


def rounded_ages(birth: Birth | None, days: Sequence[datetime.date | None]) -> list[float | None]:
    """The ages that a birth gives at one subject's sessions, in their order.

    The day of birth is never read, so no set of them can give it away. The age is cut to a tenth of a year
    once, at the first session; later ones add the time that has passed.
    """
    first = next(filter(None, days), None)
    if birth is None or first is None:
        return [None] * len(days)
    at_first = to_a_tenth(exact_age(_as_date(birth).replace(day=1), first))
    return [at_first + (day - first).days / DAYS_PER_YEAR if day else None for day in days]


def is_possible(birth: Birth | None, day: datetime.date | None) -> bool:
    """Whether someone born then could sign on that day. It reads only the years."""
    return birth is None or day is None or YOUNGEST <= day.year - birth_year(birth) <= OLDEST


def to_a_tenth(age: float) -> float:
    """A finer age beside a session's date would be a birth date."""
    return math.floor(round(10 * age, 6)) / 10


def ages_at(
    visits: Sequence[Visit], birth: Birth | None, at_first: float | None, stated: Sequence[float | None]
) -> list[float | None]:
    """The ages that analyses, exports and pages use. `stated` has the age that was given for each visit.

    A birth date goes before a stated age, and that before a year of birth, which can be a year off.
    """
    by_birth, given = rounded_ages(birth, [visit.date for visit in visits]), _given(visits, at_first, stated)
    best, other = (by_birth, given) if isinstance(birth, datetime.date) else (given, by_birth)
    return [b if a is None else a for a, b in zip(best, other, strict=True)]


def _given(
    visits: Sequence[Visit], at_first: float | None, stated: Sequence[float | None]
) -> list[float | None]:
    """A session without an age of its own adds the time since the last that has one, if that is known."""
    anchors = [(visit, age) for visit, age in zip(visits, stated, strict=True) if age is not None]
    if at_first is not None and visits:
        first = next((each for each in visits if each.signed or each.elapsed_days is not None), visits[0])
        anchors.insert(0, (first, at_first))
    if not anchors:
        return [None] * len(visits)
    (since, known), ages = anchors[0], list[float | None]()
    for visit, age in zip(visits, stated, strict=True):
        years = _years_between(since, visit)
        if age is None or (age == known and years > 1):  # long tables often repeat the age at the start
            ages.append(known + years)
        else:
            ages.append(age)
            since, known = (since, known) if age == known else (visit, age)
    return ages


def _years_between(one: Visit, other: Visit) -> float:
    """0 where it is not known."""
    if one.elapsed_days is not None and other.elapsed_days is not None:
        return (other.elapsed_days - one.elapsed_days) / DAYS_PER_YEAR
    return (other.date - one.date).days / DAYS_PER_YEAR if one.date and other.date else 0


def _as_date(birth: Birth) -> datetime.date:
    """A year alone counts from 1 July."""
    return datetime.date(birth, 7, 1) if isinstance(birth, int) else birth
