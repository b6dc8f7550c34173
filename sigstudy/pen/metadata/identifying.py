"""Whether a column looks as if it says who someone is."""

import re
from collections import Counter

from sigstudy.pen.metadata.cells import is_date, is_grouping
from sigstudy.pen.metadata.table_headings import meaning_of
from sigstudy.pen.variables import words_of

_NAMES, _ADDRESSES, _EMAILS = "names", "addresses", "e-mail addresses"
_PHONES, _RECORDS, _BIRTHS = "phone numbers", "record numbers", "parts of birth dates"

# Each is looked for as whole words of the heading.
_HEADINGS = {
    _EMAILS: r"\w*e ?mail\w*|mail|correo",
    _PHONES: r"\w*phone(?:no|number)?|tel|telefon\w*|mobile|fax",
    _ADDRESSES: r"\w*address\w*|addr|street|post(?:al)? ?code|zip(?: ?code)?|adresse|direccion|strasse|plz",
    _RECORDS: r"mrn|ssn|nhs|dni|nhc|bsn|passport|social security|"
    r"(?:record|hospital|chart|case|insurance|medical|national|patient|health|card) ?(?:id|no|nr|num|number)",
    _BIRTHS: r"(?:day|month) of birth|birth ?(?:day|month)|dob",
    _NAMES: r"(?:first|last|family|given|middle|maiden|full|sur|fore|nick|user|patient|participant|subject|"
    r"vor|nach)?names?|[fl]name|initials|nombre|apellidos?|nom|prenom|nome|cognome|next of kin",
}
_PATTERNS = {what: re.compile(rf"\b(?:{pattern})\b") for what, pattern in _HEADINGS.items()}
_THINGS = re.compile(r"\b(?:drug|med|test|task|event|study|file|device|form|scale|instrument|school)s?\b")
_SCORE = re.compile(r"[0-9]{1,3}(?:[.,][0-9]+)?|yes|no|y|n|true|false|(?:un)?checked", re.IGNORECASE)

_EMAIL = re.compile(r"\w@[\w-]+\.\w")
_PHONE = re.compile(r"\+[0-9][0-9 ()./-]{7,}|\(?[0-9]{2,5}\)?(?:[ /-][0-9]{2,8}){2,4}|0[0-9]+[ /-][0-9]{5,}")
_ADDRESS = re.compile(
    r"^[0-9]+\w?,? .*\b(?:street|st|road|rd|avenue|ave|lane|drive|way|close|court|boulevard|rue)\b|"
    r"(?:stra(?:ss|ß)e|str\.|weg|gasse|platz|straat) [0-9]|^(?:calle|avenida|via|rua) .*[0-9]",
    re.IGNORECASE,
)
_RECORD = re.compile(r"[0-9]{8,}|[A-Za-z]{1,4}[ -]?[0-9]{6,}[A-Za-z]?|[0-9]{6,}[A-Za-z]")


def identifying_heading(heading: str, cells: Counter[str]) -> str:
    """What the column seems to hold, such as "names"; empty if its heading is harmless."""
    if meaning_of(heading) in ("subject", "record"):  # a second code beside the study's own
        return _RECORDS
    words = " ".join(words_of(heading))
    what = next((what for what, pattern in _PATTERNS.items() if pattern.search(words)), "")
    if what == _NAMES and (_THINGS.search(words) or is_grouping(heading)):
        return ""
    # Such as the recall of a name and address in a memory test.
    return "" if what not in (_RECORDS, _BIRTHS) and all(map(_SCORE.fullmatch, cells)) else what


def identifying_content(heading: str, cells: Counter[str]) -> str:
    """Likewise, by its cells."""
    if any("@" in cell and _EMAIL.search(cell) for cell in cells):
        return _EMAILS
    long = [cell for cell in cells if len(cell) > 6 and not is_date(cell, heading)]
    if 2 * len(long) <= len(cells):
        return ""
    checks = {_PHONES: _PHONE.fullmatch, _ADDRESSES: _ADDRESS.search, _RECORDS: _RECORD.fullmatch}
    for what, matches in checks.items():
        if 2 * sum(bool(matches(cell)) for cell in long) > len(cells):
            return what
    names = sum(map(_is_name, long))
    return _NAMES if names > 1 and 3 * names > 2 * len(cells) and not is_grouping(heading) else ""


def _is_name(cell: str) -> bool:
    """Such as Anna Müller, or Smith, J."""
    words = re.split(r"[ ,]+", cell)
    worded = re.sub(r"[ ,'’.-]", "", cell).isalpha()
    return 2 <= len(words) <= 4 and worded and words[0][:1].isupper() and words[-1][:1].isupper()
