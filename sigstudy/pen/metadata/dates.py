"""Dates as people type them."""

import datetime
import re
from collections.abc import Iterable
from typing import Literal

Order = Literal["", "day", "month"]  # which comes first in 04/03/1951; "" where nobody has said
REMEDY = "Give --dates day or --dates month (in Python, dates=…)."

_DAY_AND_MONTH = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(?:\d{4}|\d{2})(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}|3[2-9]|[4-9]\d")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


def orders_allowed(text: str) -> set[Order]:
    """The orders in which this is a date. Both, too, where the order makes no difference."""
    if _YEAR_FIRST.match(text) or not (match := _DAY_AND_MONTH.match(text)):
        return {"day", "month"}
    first, second = int(match[1]), int(match[2])
    return {"day"} if first > 12 >= second else {"month"} if second > 12 >= first else {"day", "month"}


def settled_order(texts: Iterable[str]) -> Order:
    """One date such as 23/11/2004 settles it for all."""
    allowed = {"day", "month"}.intersection(*map(orders_allowed, texts))
    return "" if len(allowed) != 1 else "day" if "day" in allowed else "month"


def is_ambiguous(text: str) -> bool:
    match = _DAY_AND_MONTH.match(text)
    return match is not None and int(match[1]) != int(match[2]) and max(int(match[1]), int(match[2])) <= 12


def parse_date(text: str, order: Order) -> datetime.date:
    """A whole date. A year of two digits is taken to be in the past. Raises ValueError."""
    from dateutil import parser

    if re.fullmatch(r"[0-9]{5}(?:\.0+)?", text):
        return _SPREADSHEET_EPOCH + datetime.timedelta(int(float(text)))
    if re.fullmatch(r"[0-9]{6}", text):
        raise ValueError(f"“{text}” could be several dates; write it as 1951-03-04")
    day_first = order != "month" and not _YEAR_FIRST.match(text)
    try:
        # dateutil fills in what is missing, so two different fillings show a partial date.
        first, second = (
            parser.parse(text[:60], default=filling, dayfirst=day_first, ignoretz=True).date()
            for filling in (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3))
        )
    except (ValueError, ArithmeticError) as error:
        raise ValueError(f"“{text[:40]}” is not a date") from error
    if first != second:
        raise ValueError(f"“{text[:40]}” is not a whole date")
    if first > datetime.date.today() and str(first.year) not in text:
        return first.replace(year=first.year - 100)
    return first
