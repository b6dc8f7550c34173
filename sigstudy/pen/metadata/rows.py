"""What one row of a side table says."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sigstudy.pen.errors import ReadError
from sigstudy.pen.headings import plain
from sigstudy.pen.metadata import dates
from sigstudy.pen.metadata.ages import OLDEST, YOUNGEST, is_possible, to_a_tenth
from sigstudy.pen.metadata.cells import MISSING_CODE
from sigstudy.pen.metadata.kinds import is_genuine
from sigstudy.pen.source import to_number
from sigstudy.pen.walking import tidy_name

_BLANK = {"", "na", "nan", "none", "null", "unknown", "missing"}
_SEXES = {
    "female": "f female w woman weiblich frau femenino mujer femme z zena ж жен женскии женщина",
    "male": "m male man mannlich maennlich mann masculino hombre homme muz м муж мужскои мужчина",
    "other": "o other x d diverse divers nonbinary",
}
_HANDS = {
    "right": "r right righthanded rh rechts p prava pravak правая правша",
    "left": "l left lefthanded lh links leva levak левая левша",
    "both": "b both a ambi ambidextrous either mixed beide",
}
_AGE = re.compile(r"(-?[0-9]+(?:[.,][0-9]*)?) ?(?:y|yrs?|years?|j|jahre)?\.?", re.IGNORECASE)
WORDS = {"sex": " ".join(_SEXES.values()).split(), "hand": " ".join(_HANDS.values()).split()}
_YES_NO = {"yes": "1 y yes true", "no": "0 n no false"}


class Refused(ReadError):
    """A row, or a whole table, that was left out."""


@dataclass(frozen=True)
class Row:
    """What one line says. None where it says nothing."""

    line: int
    subject: str | None = None
    birth_date: datetime.date | None = None
    birth_year: int | None = None  # where the whole date is not given
    age: float | None = None  # at this row's session, or else at the subject's first
    sex: str | None = None
    hand: str | None = None
    session: str | None = None
    date: datetime.date | None = None
    month: float | None = None
    device: str | None = None
    file: str | None = None
    genuine: bool | None = None
    number: int | None = None
    task: str | None = None
    first_age: float | None = None  # at the subject's first session, whichever this row is about


def _as_typed(label: str) -> str:
    """A spreadsheet or a script may have turned 2 into 2.0, and an export guards -1 as '-1."""
    return re.sub(r"^(\d+)\.0$|^'(?=[-+=@])", r"\1", label)


def parse_row(line: int, values: dict[str, str], order: dates.Order, needs_subject: bool) -> Row:
    """From the cells that are not empty, by their columns' meanings. Raises ValueError."""
    if needs_subject and "subject" not in values:
        raise ValueError("the subject's code is missing")
    if plain(values.get("subject", "")) in ("total", "sum", "mean", "average"):
        raise ValueError("it is a summary row, not a subject")
    given = {key: text for key, text in values.items() if not is_missing(key, text)}
    labels = [key for key in ("subject", "session") if key in values] + ["device"] * ("device" in given)
    found: dict[str, Any] = {key: _as_typed(values[key]) for key in labels}
    parsers: dict[str, tuple[str, Callable[[str], object]]] = {
        "file": ("file", tidy_name),
        "task": ("task", str),
        "age": ("age", _age),
        "first_age": ("first_age", _age),
        "sex": ("sex", lambda text: _choice(text, _SEXES)),
        "hand": ("hand", lambda text: _choice(text, _HANDS)),
        "date": ("date", lambda text: _past_date(text, order)),
        "month": ("month", lambda text: _number(text, "an offset in months", 0, 1200)),
        "kind": ("genuine", _kind),
        "genuine": ("genuine", lambda text: _choice(text, _YES_NO) == "yes"),
        "forged": ("genuine", lambda text: _choice(text, _YES_NO) == "no"),
        "number": ("number", lambda text: int(_number(text, "a signature's number", 0, 1e9))),
    }
    for key, (attribute, parse) in parsers.items():
        if key in given and (attribute not in ("genuine", "number", "task") or "file" in given):
            found[attribute] = parse(given[key])
    if birth := given.get("birth") or given.get("birth_year"):
        this_year = datetime.date.today().year
        if re.fullmatch(r"[0-9]{4}(?:[.,]0+)?", birth):
            found["birth_year"] = int(_number(birth, "a year of birth", 1880, this_year - YOUNGEST))
        else:
            found["birth_date"] = _past_date(birth, order)
            if found["birth_date"].year > this_year - YOUNGEST:
                raise ValueError(f"someone born on {found['birth_date']} is too young to sign")
    row = Row(line, **found)
    if not is_possible(row.birth_date or row.birth_year, row.date):
        raise ValueError(f"someone born in {birth} could not sign on {row.date}")
    return row


def is_missing(meaning: str, text: str) -> bool:
    """No age or year is -99 or 999, but a file or a signature's number may be."""
    coded = meaning not in ("file", "number", "task", "device") and len(text) > 2
    return plain(text) in _BLANK or (coded and bool(MISSING_CODE.fullmatch(text)))


def odd_cells(values: dict[str, str]) -> list[str]:
    """The meanings of cells such as the age `90+` or the sex `U`, which cost their row nothing."""
    understood: dict[str, Callable[[str], object]] = {
        **dict.fromkeys(["age", "first_age"], _AGE.fullmatch),
        "sex": lambda text: plain(text) in WORDS["sex"],
        "hand": lambda text: plain(text) in WORDS["hand"],
    }
    given = [key for key in understood if key in values and not is_missing(key, values[key])]
    return [key for key in given if not understood[key](values[key])]


def _age(text: str) -> float:
    years = match[1] if (match := _AGE.fullmatch(text)) else text
    return to_a_tenth(_number(years, "an age", YOUNGEST, OLDEST))


def _past_date(text: str, order: dates.Order) -> datetime.date:
    date = dates.parse_date(text, order)
    if date.year < 1880:
        raise ValueError(f"{date} is impossibly long ago")
    return date


def _number(text: str, what: str, low: float, high: float) -> float:
    if not low <= (value := to_number(text.replace(",", "."), None)) <= high:
        raise ValueError(f"{text} is impossible as {what}")
    return value


def _choice(text: str, spellings: dict[str, str]) -> str:
    for value, words in spellings.items():
        if plain(text) in words.split():
            return value
    raise ValueError(f"“{text[:40]}” is not one of {', '.join(spellings)}")


def _kind(text: str) -> bool:
    if (genuine := is_genuine(text)) is None:
        raise ValueError(f"“{text[:40]}” is not one of genuine, forgery")
    return genuine
