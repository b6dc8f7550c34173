"""Whether a column looks as if it says who someone is."""

import re
from collections import Counter
from collections.abc import Callable, Collection

from sigstudy.pen.metadata import topics
from sigstudy.pen.metadata.cells import is_date, is_grouping
from sigstudy.pen.metadata.table_headings import OF_CODES, meaning_of
from sigstudy.pen.metadata.topics import ADDRESSES, BIRTHS, EMAILS, NAMES, PHONES, RECORDS, topics_of

FLAG = re.compile(r"[01]|yes|no|y|n|ja|nein|true|false|(?:un)?checked", re.IGNORECASE)
_SCORE = re.compile(rf"[0-9]{{1,3}}(?:[.,][0-9]+)?|{FLAG.pattern}", re.IGNORECASE)
_FEWEST_NUMBERS, _FEWEST_WORDS = 3, 5  # fewer may all differ by chance

_EMAIL = re.compile(r"\w@[\w-]+\.\w")
_PHONE = re.compile(r"\+[0-9][0-9 ()./-]{7,}|\(?[0-9]{2,5}\)?(?:[ /-][0-9]{2,8}){2,4}|0[0-9]+[ /-][0-9]{5,}")
_ADDRESS = re.compile(
    r"^[0-9]+\w?,? .*\b(?:street|st|road|rd|avenue|ave|lane|drive|way|close|court|boulevard|rue)\b|"
    r"(?:stra(?:ss|ß)e|str\.|weg|gasse|platz|straat) [0-9]|^(?:calle|avenida|via|rua) .*[0-9]",
    re.IGNORECASE,
)
_RECORD = re.compile(r"[0-9]{8,}|[A-Za-z]{1,4}[ -]?[0-9]{6,}[A-Za-z]?|[0-9]{6,}[A-Za-z]")


def identifying_topic(heading: str) -> str:
    """What a column of this heading holds, such as "names"; empty if it is harmless."""
    about = topics_of(heading)
    what = next((topic for topic in topics.IDENTIFYING if topic in about), "")
    return "" if what == NAMES and (topics.THINGS in about or is_grouping(heading)) else what


def identifying_heading(heading: str, cells: Counter[str]) -> str:
    """Likewise, unless the cells show otherwise. `cells` counts the subjects who have each."""
    if meaning_of(heading) in OF_CODES:  # a second code beside the study's own, or `patient`: yes or no
        return "" if all(map(FLAG.fullmatch, cells)) or 2 * len(cells) <= cells.total() else RECORDS
    what = identifying_topic(heading)
    # Such as the recall of a name and address in a memory test.
    if what not in (RECORDS, BIRTHS) and all(map(_SCORE.fullmatch, cells)):
        return ""
    kin = topics.KIN in topics_of(heading) and _are_personal(cells) and _mostly(_is_proper_word, cells)
    return what or NAMES * kin


def identifying_content(heading: str, cells: Counter[str]) -> str:
    """Likewise, by its cells."""
    if any("@" in cell and _EMAIL.search(cell) for cell in cells):
        return EMAILS
    long = [cell for cell in cells if len(cell) > 6 and not is_date(cell, heading)]
    quantity = topics.QUANTITIES in topics_of(heading)
    checks = {PHONES: _PHONE.fullmatch, ADDRESSES: _ADDRESS.search, RECORDS: _RECORD.fullmatch}
    for what, matches in checks.items():
        if 2 * sum(bool(matches(cell)) for cell in long) > len(cells):
            return what
    if not _are_personal(cells) or is_grouping(heading):
        return ""
    numbers = all(len(cell) > 4 and cell.isdecimal() and not is_date(cell, heading) for cell in cells)
    if numbers and not quantity and len(cells) >= _FEWEST_NUMBERS and len({*map(len, cells)}) == 1:
        return RECORDS
    words = len(cells) >= _FEWEST_WORDS and _mostly(_is_proper_word, cells)
    return NAMES if words or (len(cells) > 1 and are_full_names(cells)) else ""


def are_full_names(cells: Collection[str]) -> bool:
    """Not if most share a word, as Left Hand and Right Hand do."""
    shared = max(Counter(word for cell in cells for word in set(cell.split())).values(), default=0)
    return _mostly(_is_name, cells) and (shared == 1 or 2 * shared <= len(cells))


def _are_personal(cells: Counter[str]) -> bool:
    """Whether nearly every subject has a value of their own. Levels repeat."""
    return 4 * len(cells) >= 3 * cells.total()


def _mostly(fits: Callable[[str], bool], cells: Collection[str]) -> bool:
    return 3 * sum(map(fits, cells)) > 2 * len(cells)


def _is_proper_word(cell: str) -> bool:
    """Such as Müller, or a word of a script without capitals."""
    worded = len(cell) > 1 and re.sub(r"['’-]", "", cell).isalpha()
    return worded and not cell[0].islower() and not (cell.isupper() and len(cell) < 5)


def _is_name(cell: str) -> bool:
    """Such as Anna Müller, or Smith, J."""
    words = re.split(r"[ ,]+", cell)
    worded = len(cell) > 5 and re.sub(r"[ ,'’.-]", "", cell).isalpha()
    return 2 <= len(words) <= 4 and worded and words[0][:1].isupper() and words[-1][:1].isupper()
