"""From a column's cells, as people type them, to a variable's kind and values."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from sigstudy.pen.errors import first_few
from sigstudy.pen.metadata import dates
from sigstudy.pen.variables import LONGEST_LEVEL, Kind, level_key, words_of

_MISSING = re.compile(r"n[/.]?a\.?|nan|null|missing|[.?–—-]+|<na>|#(?:n/a|null!|div/0!|value!|ref!|num!)")
_MISSING_NUMBER = {"none", "unknown", "unk", "nk", "nd", "n.d.", "n/d"}  # among words, these may be levels
MISSING_CODE = re.compile(r"-(?:9+|88+|77+)|99+|888+|777+")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}([., '])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
_DECIMALS = re.compile(r"-?(?:[0-9]*|[0-9]{1,3}(?:[., '][0-9]{3})+)([.,])[0-9]+")
_DATE = re.compile(
    r"(?:[^\W\d]{2,10}\.?,? )??"  # a weekday
    r"(?:[0-9]{1,4}([-/.]) ?[0-9]{1,2}\1 ?[0-9]{2,4}|[0-9]{4}([-/.])[0-9]{1,2}\2[0-9]|"
    r"[0-9]{1,2}[-. ]+[A-Za-z]{3,9}[-., ]+[0-9]{2,4}|[A-Za-z]{3,9}\.? [0-9]{1,2},? [0-9]{4})(?:[ T][0-9].*)?"
)
_PACKED_DATE = re.compile(r"[1-5][0-9]{4}|(?:19|20)[0-9]{6}")  # a spreadsheet's count of days, or 20240305
_OF_A_DATE = re.compile("date|datum|fecha|onset|birth|born|death|died", re.IGNORECASE)
_GROUPING = re.compile(
    r"(?:sub)?(?:group|type|class)|grp|arm|cohort|site|cent(?:er|re)|diag|diagnos[ie]s?|gruppe|dx|condition|label|"
    r"category|status|treatment|medications?|disease|ethnicity|race|occupation|education|country|language"
)
_COUNTING = {"years", "age", "duration", "dose", "count", "score", "total", "number", "n", "size", "level"}
_REMARKS = re.compile(r"(?:note|comment|remark|observation|description)s?|history|reason|text")
_MOST_LEVELS = 50
_FEW = 12


@dataclass
class Values:
    kind: Kind
    by_cell: dict[str, str] = field(default_factory=dict)  # as they are kept; a missing cell has none
    remarks: list[str] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)  # numbers that look as if they stand for missing
    unclear: str = ""  # a cell that can be read in two ways


def without_missing(cells: Counter[str]) -> Counter[str]:
    signs = "+" in cells  # then a minus is a test's result
    return Counter(
        {
            cell: n
            for cell, n in cells.items()
            if not _MISSING.fullmatch(cell.lower()) or (signs and cell == "-")
        }
    )


def is_grouping(heading: str) -> bool:
    words = words_of(heading)
    return any(map(_GROUPING.fullmatch, words)) and _COUNTING.isdisjoint(words)


def is_date(cell: str, heading: str) -> bool:
    return bool(_DATE.fullmatch(cell) or (_PACKED_DATE.fullmatch(cell) and _OF_A_DATE.search(heading)))


def guess_kind(heading: str, cells: Counter[str]) -> Kind:
    telling = Counter({cell: n for cell, n in cells.items() if cell.lower() not in _MISSING_NUMBER})
    if 2 * sum(n for cell, n in telling.items() if is_date(cell, heading)) > telling.total():
        return Kind.DATE
    numbers = [cell for cell in telling if _number(cell)]
    words = telling.total() - sum(telling[cell] for cell in numbers)
    # One number beside words, as 0 beside DYSGR, is a level too.
    if numbers and (not words or (len(numbers) > 1 and 3 * words <= telling.total())):
        coded = len(numbers) <= _FEW and all(_whole(cell).lstrip("-").isdecimal() for cell in numbers)
        padded = any(re.match("0[0-9]", cell) for cell in numbers)
        grouping = is_grouping(heading) and "education" not in heading.lower()  # which is often in years
        return Kind.CATEGORY if coded and (padded or grouping) else Kind.NUMBER
    levels, longest = len({*map(level_key, cells)}), max(map(len, cells))
    if longest > LONGEST_LEVEL or any(map(_REMARKS.fullmatch, words_of(heading))):
        return Kind.TEXT
    repeated = 2 * levels <= cells.total()
    short = levels <= _FEW and max(cell.count(" ") for cell in cells) < 4
    return Kind.CATEGORY if levels <= _MOST_LEVELS and (repeated or short) else Kind.TEXT


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Those that can be nothing else, as in 22,5 and 12,500.5."""
    matches = (_DECIMALS.fullmatch(cell) for cell in cells if not _MAYBE_THOUSANDS.fullmatch(cell))
    return {match[1] for match in matches if match and match[0].count(match[1]) == 1}


def _marks_thousands(mark: str, cells: Collection[str], of_table: set[str], usual: str) -> bool | None:
    """In a number such as 1.250, by its column or else its table. None if they don't settle it."""
    own = decimal_marks(cells)
    grouped = (_THOUSANDS.fullmatch(cell) for cell in cells if not _MAYBE_THOUSANDS.fullmatch(cell))
    if mark not in own and any(match and match[1] == mark for match in grouped):
        return True
    if own:
        return False if own == {mark} else None
    if len(of_table) == 1:
        return mark not in of_table
    return False if mark == usual else None


def read_numbers(
    cells: Counter[str], marks: set[str], usual_mark: str, thousands: bool | None, keep_codes: bool
) -> Values:
    """`marks` and `usual_mark` are the table's, of decimals. `thousands` is what someone said of 1.250."""
    values = Values(Kind.NUMBER, {cell: number for cell in cells if (number := _number(cell))})
    _note_strays(values, cells, "a number")
    for mark in ",.":
        if not (doubtful := [cell for cell in cells if mark in cell and _MAYBE_THOUSANDS.fullmatch(cell)]):
            continue
        groups = _marks_thousands(mark, cells, marks, usual_mark) if thousands is None else thousands
        if groups is None:
            values.unclear = doubtful[0]
        elif groups:
            values.by_cell |= {cell: cell.replace(mark, "") for cell in doubtful}
            values.remarks.append(f"Read as thousands: {_quoted(doubtful)}.")
    values.codes = _missing_codes({*values.by_cell.values()})
    if not keep_codes:
        _drop_codes(values)
    return values


def read_dates(cells: Counter[str], told: dates.Order) -> Values:
    values, written = Values(Kind.DATE), [cell for cell in cells if is_date(cell, "date")]
    order = dates.settled_order(written) or told
    values.unclear = "" if order else next(filter(dates.is_ambiguous, written), "")
    for cell in written:
        with suppress(ValueError):
            values.by_cell[cell] = dates.parse_date(cell, order).isoformat()
    _note_strays(values, cells, "a date")
    return values


def read_levels(cells: Counter[str], known: Iterable[str], keep_codes: bool) -> Values:
    """Each level gets the spelling that the study has, or else the commonest."""
    values, spellings = Values(Kind.CATEGORY), {level_key(level): level for level in known}
    for cell, _ in cells.most_common():
        if len(level := _whole(" ".join(cell.split()))) <= LONGEST_LEVEL:
            values.by_cell[cell] = spellings.setdefault(level_key(level), level)
    _note_strays(values, cells, "short enough for a category")
    commonest: dict[str, str] = {}  # not the study's spelling, which the sender may have no right to see
    if merged := [
        c for c, level in values.by_cell.items() if commonest.setdefault(level, _whole(c)) != _whole(c)
    ]:
        values.remarks.append(f"Levels that differ only in case or spaces are one: {_quoted(merged)}.")
    levels = {*values.by_cell.values()}
    if all(map(_NUMBER.fullmatch, levels)):
        values.codes = _missing_codes(levels)
    else:
        values.codes = [level for level in sorted(levels) if len(level) > 2 and MISSING_CODE.fullmatch(level)]
    if not keep_codes:
        _drop_codes(values)
    return values


def _number(cell: str) -> str:
    """With a decimal point and no thousands marks. Empty for anything else."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if not _NUMBER.fullmatch(text):
        if not _MAYBE_THOUSANDS.fullmatch(text) and (grouped := _THOUSANDS.fullmatch(text)):
            text = text.replace(grouped[1], "")
        text = text.replace(",", ".")
    return _whole(text) if len(text) < 40 and _NUMBER.fullmatch(text) else ""


def _whole(text: str) -> str:
    """A spreadsheet or a script may have turned 2 into 2.0."""
    whole, point, zeros = text.partition(".")
    return whole if point and not zeros.strip("0") and whole.lstrip("-").isdecimal() else text


def _missing_codes(numbers: set[str]) -> list[str]:
    """Those such as -99 or 999 that lie far from all the other values."""
    if not (codes := sorted(filter(MISSING_CODE.fullmatch, numbers))):
        return []
    if not (others := [float(number) for number in numbers.difference(codes)]):
        return [code for code in codes if len(code) > 2]
    low, high = min(others), max(others)
    lowest = min(3 * low, -9) if low < 0 else 0  # among changes or z scores, -9 is a value
    return [code for code in codes if not lowest <= float(code) <= 3 * max(high, 0)]


def _drop_codes(values: Values) -> None:
    if values.codes:
        values.by_cell = {cell: value for cell, value in values.by_cell.items() if value not in values.codes}
        values.remarks.append(f"Taken as a code for missing: {', '.join(values.codes)}.")


def _note_strays(values: Values, cells: Counter[str], what: str) -> None:
    if strays := [cell for cell in cells if cell not in values.by_cell]:
        count = sum(cells[cell] for cell in strays)
        values.remarks.append(f"Not {what}, and so missing ({count:,}): {_quoted(strays)}.")


def _quoted(cells: list[str]) -> str:
    return first_few([f"“{cell[:40]}”" for cell in cells[:4]], 3)
