"""Which of a study's own variables may be shared, and which of their levels. Needs no Django."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from sigstudy.pen.variables import Kind, Variable
from sigstudy.results.sharing.rules import Holds

FEWEST_SUBJECTS = 3  # a text that fewer have may be a name, or a remark about one of them

# Words of a heading.
_AGES = "age aged ages edad alter eta leeftijd idade"
_SMALL_UNITS = "day days week weeks month months"
_IDENTIFYING = """
    id ids identifier code no nr num record mrn nhs ssn serial date dates datetime timestamp dob yob birth
    born birthday birthdate birthyear died death name surname initials address street zip zipcode postcode
    postal phone telephone email latitude longitude lat lon note notes comment comments remark remarks
    """
_PEOPLE_AND_PLACES = """
    examiner rater assessor operator doctor physician clinician nurse therapist carer caregiver by site centre
    center clinic hospital ward home school employer town city village
    """
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE_OR_CODE = re.compile(
    rf"(19|20)\d\d|\d{{5}}|\d[-/.]\d+[-/.]\d|\d/\d|@|\d\W*{_MONTH}|\b{_MONTH}[a-z]*\W*\d", re.IGNORECASE
)
_LONGEST_LEVEL = 32


def treatment(variable: Variable, values: Collection[float]) -> Holds | None:
    """NUMBER, AGE or LEVEL, from its heading and its distinct values. None if it is not shared."""
    if not variable.kind.analysable or _headed(variable, _IDENTIFYING) or _DATE_OR_CODE.search(variable.name):
        return None
    if _headed(variable, _AGES):
        in_years = variable.kind == Kind.NUMBER and not _headed(variable, _SMALL_UNITS)
        return Holds.AGE if in_years else None
    if variable.kind == Kind.CATEGORY:
        return Holds.LEVEL
    return None if 2 * sum(map(_may_be_a_date_or_id, values)) > len(values) else Holds.NUMBER


def names_people_or_places(variable: Variable) -> bool:
    return _headed(variable, _PEOPLE_AND_PLACES)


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


def _headed(variable: Variable, words: str) -> bool:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{variable.name} {variable.label}")
    return not set(words.split()).isdisjoint(re.findall(r"[a-z]+", parted.lower()))
