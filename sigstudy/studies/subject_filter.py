"""Finding subjects by the value of a variable."""

import operator
import re
from collections.abc import Callable
from typing import Any

from sigstudy.pen.metadata.roster import Roster
from sigstudy.pen.variables import Kind, Typed, Variable, level_key

MISSING = "missing"
HINTS = {
    Kind.NUMBER: "Write a number, a limit such as <26, or a range such as 20..25.",
    Kind.DATE: "Write a date, a limit such as >=2024-01-01, or a range such as 2024-01-01..2024-06-30.",
}
_LIMITS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}


def codes_with(roster: Roster, variable: Variable, asked: str) -> set[str]:
    """The subjects who have such a value, at any session. Raises ValueError, with how to ask."""
    fits, found = _test(variable.kind, asked), set()
    for code in roster.subjects:
        values = (roster.value(variable.name, code, label) for label in roster.labels.get(code) or [""])
        if any(value is None if asked == MISSING else value is not None and fits(value) for value in values):
            found.add(code)
    return found


def _test(kind: Kind, asked: str) -> Callable[[Typed], bool]:
    if asked in ("", MISSING):
        return lambda value: True
    if kind == Kind.CATEGORY:
        return lambda value: level_key(str(value)) == level_key(asked)
    if kind == Kind.TEXT:
        return lambda value: asked.casefold() in str(value).casefold()
    low, is_range, high = asked.partition("..")
    limit = re.match("[<>]=?|=", asked)
    limits = (
        [(">=", low), ("<=", high)]
        if is_range
        else [(limit[0], asked[limit.end() :]) if limit else ("=", asked)]
    )
    bounds = [(_LIMITS[sign], kind.read(text.strip().replace(",", "."))) for sign, text in limits]
    if any(bound is None for _, bound in bounds):
        raise ValueError(HINTS[kind])
    return lambda value: all(compare(value, bound) for compare, bound in bounds)
