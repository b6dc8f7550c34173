"""A subject's age, exactly and as coarsely as results may give it."""

import datetime
import math
from collections.abc import Sequence

from sigstudy.pen.schedule import DAYS_PER_YEAR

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
    """The ages that analyses, exports and pages use, at one subject's sessions in their order.

    The day of birth is never read, so no set of them can give it away. The age is cut to a tenth of a year
    once, at the first session; later ones add the time that has passed.
    """
    first = next(filter(None, days), None)
    if birth is None or first is None:
        return [None] * len(days)
    at_first = math.floor(round(10 * exact_age(_as_date(birth).replace(day=1), first), 6)) / 10
    return [at_first + (day - first).days / DAYS_PER_YEAR if day else None for day in days]


def is_possible(birth: Birth | None, day: datetime.date | None) -> bool:
    """Whether someone born then could sign on that day. It reads only the years."""
    return birth is None or day is None or YOUNGEST <= day.year - birth_year(birth) <= OLDEST


def year_for_age(age: float, day: datetime.date) -> int:
    """The year of birth that gives this age on that day."""
    return day.year - int(age) - (day.month < 7)


def _as_date(birth: Birth) -> datetime.date:
    """A year alone counts from 1 July."""
    return datetime.date(birth, 7, 1) if isinstance(birth, int) else birth
