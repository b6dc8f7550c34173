"""Dates as people type them."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

Order = Literal["", "day", "month", "year"]  # which comes first in 04/03/05; "" where nobody has said
ORDERS: tuple[Order, ...] = ("day", "month", "year")
REMEDY = "Give --dates day, month or year (in Python, dates=…)."

_NUMBERS = re.compile(r"(?<![\d:])(?<!\d[-/.])(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d{1,2})(?![\d:])")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_LONGEST_PLAN = datetime.timedelta(5 * 365)


def _readings(text: str) -> dict[Order, datetime.date] | None:
    """The date in each order that gives one. None if it is not three numbers whose order is open."""
    if re.search(r"\d{4}[-/. ]+\d{1,2}[-/. ]+\d{1,2}(?![\d:])", text) or not (
        match := _NUMBERS.search(text[:60])
    ):
        return None
    a, b, c = match.groups()
    found = {}
    for order, (year, month, day) in zip(ORDERS, [(c, b, a), (c, a, b), (a, b, c)], strict=True):
        if len(year) > 1 and len(day) < 3:
            with suppress(ValueError):
                date = datetime.date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
                found[order] = _in_the_past(date) if len(year) == 2 else date
    return found


def _in_the_past(date: datetime.date) -> datetime.date:
    return date.replace(year=date.year - 100) if date > datetime.date.today() else date


def settled_order(texts: Iterable[str]) -> Order:
    """One date such as 23/11/2004 settles it for all."""
    allowed = set(ORDERS).intersection(*filter(None, map(_readings, texts)))
    return allowed.pop() if len(allowed) == 1 else ""


def is_ambiguous(text: str) -> bool:
    return len({*(_readings(text) or {}).values()}) > 1


def ask_about(text: str) -> str:
    orders = [f"the {order}" for order in _readings(text) or ()]
    return f"Does {', '.join(orders[:-1])} or {orders[-1]} come first in “{text[:40]}”"


def parse_date(text: str, order: Order) -> datetime.date:
    """A whole date. A year of two digits is taken to be in the past. Raises ValueError."""
    from dateutil import parser

    if re.fullmatch(r"[0-9]{5}(?:\.0+)?", text):
        return _SPREADSHEET_EPOCH + datetime.timedelta(int(float(text)))
    readings = _readings(text)
    if readings and order in ("day", "month") and order not in readings and "year" not in readings:
        raise ValueError(f"“{text[:40]}” is not a date with the {order} first, as the others are")
    if readings and (order in readings or not is_ambiguous(text)):
        return readings.get(order) or next(iter(readings.values()))
    if readings or re.fullmatch(r"[0-9]{6}", text):
        raise ValueError(f"“{text[:40]}” could be several dates; write it as 1951-03-04")
    try:
        # dateutil fills in what is missing, so two different fillings show a partial date.
        first, second = (
            parser.parse(text[:60], default=filling, yearfirst=order == "year", ignoretz=True).date()
            for filling in (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3))
        )
    except (ValueError, ArithmeticError) as error:
        raise ValueError(f"“{text[:40]}” is not a date") from error
    if first != second:
        raise ValueError(f"“{text[:40]}” is not a whole date")
    return first if str(first.year) in text else _in_the_past(first)


def check_session_date(day: datetime.date, has_recordings: bool) -> None:
    """A session without recordings may be planned. Raises ValueError."""
    ahead = day - datetime.date.today()
    if ahead > (datetime.timedelta(1) if has_recordings else _LONGEST_PLAN):  # a day, for time zones
        raise ValueError(f"the session's date, {day}, lies in the future")
