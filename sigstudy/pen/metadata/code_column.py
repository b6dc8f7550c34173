"""Which column of a side table holds the subjects' codes."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sigstudy.pen.metadata.identifying import FLAG, are_full_names
from sigstudy.pen.metadata.table_headings import OF_CODES, meaning_of
from sigstudy.pen.variables import name_for

_LETTERED = re.compile(r"[^\W\d_]{1,8}[ _.-]?[0-9]{1,5}(?:[_.-]?[^\W_]{1,4})?")  # such as P01
_NUMBER = re.compile(r"[0-9]{1,18}")
_NAME, _RECORD_NUMBER, _ROW_NUMBER, _PLAIN, _CODE = range(5)  # from the least to the most like codes


class CodeHints(NamedTuple):
    known: Collection[str] = ()  # the codes of the study and of the new files
    told: Sequence[str] = ()  # the headings that someone has named


NO_HINTS = CodeHints()


class Choice(NamedTuple):
    columns: list[int]  # the best first; none in a table without subjects
    sure: bool = True


def choose_code_column(headings: list[str], rows: Collection[list[str]], hints: CodeHints) -> Choice:
    """The one that was named, or holds known codes, or else looks most like codes."""
    told = {*map(name_for, hints.told)}
    if named := [i for i, heading in enumerate(headings) if heading and name_for(heading) in told]:
        return Choice(named[:1])
    meant = {i: meaning_of(heading) for i, heading in enumerate(headings) if heading}
    cells = {
        i: [row[i] if i < len(row) else "" for row in rows] for i in meant if meant[i] in ("", *OF_CODES)
    }
    values = {i: {*column} - {""} for i, column in cells.items()}
    headed = [i for i in cells if meant[i]]
    headed = [i for i in headed if not all(map(FLAG.fullmatch, values[i]))] or headed[:1]
    headed = [i for i in headed if not any(_repeats(cells[i], cells[j]) for j in headed if j < i)]
    known = set(hints.known)
    if exact := [i for i in headed if values[i] & known]:
        return Choice(exact, len(exact) == 1)

    looks = {i: _look(values[i], meant[i]) for i in headed}
    best = [i for i in headed if looks[i] == max(looks.values())]
    coded = [i for i in best if looks[i] == _CODE]
    others = [i for i in cells if not meant[i] and (not best or _one_to_one(cells[i], cells[best[0]]))]
    # A score may equal a code that is a number, and a level one that is a letter.
    telling = {code for code in known if _LETTERED.fullmatch(code) or (len(code) > 3 and code.isalpha())}
    if exact := [i for i in others if values[i] & telling]:
        return Choice([*coded, *exact], len(coded + exact) == 1)
    if not best:
        return Choice([])
    rivals = [i for i in others if not coded and len(values[i]) > 2 and _look(values[i], "") == _CODE]
    numbers = _numbers(known)
    alike = [i for i in best + rivals if _numbers(values[i]) & numbers]
    if set(alike) & set(best):
        return Choice(alike, len(alike) == 1)
    return Choice(best + rivals, len(best + rivals) == 1 and looks[best[0]] != _NAME)


def _look(values: set[str], meaning: str) -> int:
    if are_full_names(values):
        return _NAME
    if values and all(map(_LETTERED.fullmatch, values)):
        return _CODE
    if values and all(re.search("[0-9]{6}", value) for value in values):
        return _RECORD_NUMBER
    return _ROW_NUMBER if meaning == "record" and all(map(str.isdecimal, values)) else _PLAIN


def _repeats(one: list[str], other: list[str]) -> bool:
    return all(a in ("", b) for a, b in zip(one, other, strict=True))


def _one_to_one(one: list[str], other: list[str]) -> bool:
    pairs = {(a, b) for a, b in zip(one, other, strict=True) if a and b}
    return 0 < len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})


def _numbers(codes: set[str]) -> set[int]:
    return {int(found[0]) for code in codes if len(found := _NUMBER.findall(code)) == 1}
