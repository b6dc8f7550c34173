"""Which of a study's own variables may be shared, and which of their levels. Needs no Django."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from sigstudy.pen.metadata import topics
from sigstudy.pen.metadata.identifying import identifying_topic
from sigstudy.pen.variables import Kind, Variable
from sigstudy.results.sharing.rules import Holds

FEWEST_SUBJECTS = 3  # a text that fewer have may be a name, or a remark about one of them

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE_OR_CODE = re.compile(
    rf"(19|20)\d\d|\d{{5}}|\d[-/.]\d+[-/.]\d|\d/\d|@|\d\W*{_MONTH}|\b{_MONTH}[a-z]*\W*\d", re.IGNORECASE
)
_LONGEST_LEVEL = 32
_LAST_YEAR = re.compile(r"(?<=[a-z])_?(19|20)\d\d$")  # as in ledd_2023, which dates nobody


def treatment(variable: Variable, values: Collection[float]) -> Holds | None:
    """NUMBER, AGE or LEVEL, from its heading and its distinct values. None if it is not shared."""
    about, headings = _topics(variable), (variable.name, variable.label)
    dated = _DATE_OR_CODE.search(_LAST_YEAR.sub("", variable.name))
    private = about & {topics.DATES, topics.NOTES, topics.POSITIONS, topics.IDS}
    if not variable.kind.analysable or dated or private or any(map(identifying_topic, headings)):
        return None
    if topics.AGES in about:
        return Holds.AGE if variable.kind == Kind.NUMBER and topics.SMALL_UNITS not in about else None
    if variable.kind == Kind.CATEGORY:
        return Holds.LEVEL
    doubtful = topics.QUANTITIES not in about and 2 * sum(map(_may_be_a_date_or_id, values)) > len(values)
    return None if doubtful else Holds.NUMBER


def names_people_or_places(variable: Variable) -> bool:
    return bool(_topics(variable) & {topics.KIN, topics.STAFF_AND_PLACES})


def harmless_levels(held: Iterable[tuple[str, str]]) -> set[str]:
    """From each distinct pair of a subject and a level."""
    counts = Counter(level for _, level in held)
    return {
        level
        for level, subjects in counts.items()
        if subjects >= FEWEST_SUBJECTS and len(level) <= _LONGEST_LEVEL and not _DATE_OR_CODE.search(level)
    }


def _may_be_a_date_or_id(number: float) -> bool:
    """A year, or a long whole number, as a spreadsheet's dates are too."""
    return 1900 <= number <= 2100 or (number >= 10_000 and number % 1 == 0)


def _topics(variable: Variable) -> set[str]:
    return topics.topics_of(variable.name) | topics.topics_of(variable.label)
