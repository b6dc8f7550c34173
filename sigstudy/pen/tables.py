"""Side tables about subjects, sessions or files (a manifest). One table may hold columns of all three."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sigstudy.pen import dates
from sigstudy.pen.errors import ReadError
from sigstudy.pen.headings import columns_named, plain
from sigstudy.pen.identity import Identity
from sigstudy.pen.naming import is_genuine
from sigstudy.pen.options import ReadOptions
from sigstudy.pen.sheet import Sheet, is_blank
from sigstudy.pen.source import Source, to_number
from sigstudy.pen.walking import tidy_name
from sigstudy.pen.workbook import is_workbook

OLDEST, YOUNGEST = 120, 3  # years, at a session

_HEADINGS = {
    "subject": "(?:subject|participant|writer|user|signer|patient|person)(?:id|code|no|number)?|id|code",
    "session": "(?:session|visit|wave|timepoint)(?:id|label|name|no|number)?",
    "file": "file|filename|filepath|path",
    "birth": "birth|born|dob|yob|birth(?:date|day|year)|(?:date|year)ofbirth",
    "age": "age(?:years|atbaseline|atfirstsession|atsession)?",
    "sex": "sex|gender",
    "hand": "hand|handedness|(?:dominant|writing)hand",
    "date": "(?:session|visit|recording)?date|dateof(?:session|visit)|recorded",
    "month": "(?:nominal|offset)?months?|(?:nominal)?offset",
    "device": "device|tablet",
    "kind": "kind|type|label|class",
    "genuine": "genuine|isgenuine",
    "forged": "forged|forgery|isforgery",
    "number": "number|order|repetition|trial",
}
_KEY_HEADING = re.compile("|".join(_HEADINGS[key] for key in ("subject", "session", "file")))
_NOT_LETTERS = bytes(code for code in range(256) if not ord("a") <= code <= ord("z"))
_BLANK = {"", "na", "nan", "none", "null", "unknown"}
_SEXES = {"female": "f female w woman", "male": "m male man", "other": "o other x d diverse nonbinary"}
_HANDS = {
    "right": "r right righthanded rh",
    "left": "l left lefthanded lh",
    "both": "b both a ambi ambidextrous either",
}
_YES_NO = {"yes": "1 y yes true", "no": "0 n no false"}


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


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    refused: list[ReadError] = field(default_factory=list)  # one for each row that was left out
    ignored: list[str] = field(default_factory=list)  # headings that mean nothing here

    @property
    def manifest(self) -> dict[str, Identity]:
        return {
            row.file: Identity(row.subject, row.session, row.genuine, row.number)
            for row in self.rows
            if row.file
        }


class AmbiguousDates(ReadError):
    """The table can be read once someone says whether the day or the month comes first."""


def read_table(data: bytes, name: str, order: dates.Order = "") -> Table | None:
    """None if the file is not such a table. A bad row is refused alone; anything worse raises ReadError."""
    try:
        header = _header(data)
        return _read(*header, name, order) if header else None
    except ReadError as error:
        error.name = name
        raise


def is_side_table(data: bytes) -> bool:
    try:
        return _header(data) is not None
    except ReadError:
        return False


def _header(data: bytes) -> tuple[Sheet, int, dict[str, int]] | None:
    """The cells, the header's row and the column of each meaning."""
    # Most files of an upload are numbers under few letters, and are turned away here in microseconds.
    letters = data[:8000].lower().translate(None, _NOT_LETTERS).decode()
    if not _KEY_HEADING.search(letters) and not is_workbook(data):
        return None
    sheet = Sheet(Source(data, "", ReadOptions()), separators="\t;|,")
    for index, headings in enumerate(sheet.top):
        if columns_named(tuple(headings)):  # a signature
            break
        columns = _columns(headings)
        if len(columns) > 1 and columns.keys() & {"subject", "file", "session"}:
            return sheet, index, columns
    return None


def _columns(headings: list[str]) -> dict[str, int]:
    """The leftmost column for each meaning, except that a bare `id` or `code` gives way to `subject`."""
    found: dict[str, int] = {}
    names = [plain(re.sub(r"[(\[].*", "", heading[:100])) for heading in headings[:100]]
    for index, name in sorted(enumerate(names), key=lambda each: each[1] in ("id", "code")):
        if key := next((key for key, pattern in _HEADINGS.items() if re.fullmatch(pattern, name)), None):
            found.setdefault(key, index)
    return found


def _read(sheet: Sheet, header: int, columns: dict[str, int], name: str, order: dates.Order) -> Table:
    headings = sheet.top[header]
    table = Table(ignored=[text for i, text in enumerate(headings) if text and i not in columns.values()])
    typed = []
    for line, cells in sheet.rows(header + 1):
        if any(cells[len(headings) :]) and not is_blank(cells):
            table.refused.append(ReadError("it has more values than the header has columns", line, name))
        elif not is_blank(cells) and cells != headings:
            typed.append((line, {key: cells[i] for key, i in columns.items() if i < len(cells) and cells[i]}))
    order = _date_order(typed, order)
    seen: dict[tuple[object, ...], tuple[object, int]] = {}
    for line, values in typed:
        try:
            row = _row(line, values, order, needs_subject="subject" in columns)
            _check_agreement(row, seen)
            table.rows.append(row)
        except ValueError as error:
            table.refused.append(ReadError(str(error), line, name))
    return table


def _date_order(typed: list[tuple[int, dict[str, str]]], told: dates.Order) -> dates.Order:
    """One date such as 23/11/2004 settles the order for the whole table."""
    cells = [(line, values[key]) for line, values in typed for key in ("birth", "date") if key in values]
    allowed = {"day", "month"}.intersection(*(dates.orders_allowed(text) for _, text in cells))
    if len(allowed) == 1:
        return "day" if "day" in allowed else "month"
    for line, text in cells:
        if not told and dates.is_ambiguous(text):
            raise AmbiguousDates(f"does the day or the month come first in “{text[:40]}”?", line)
    return told


def _row(line: int, values: dict[str, str], order: dates.Order, needs_subject: bool) -> Row:
    if needs_subject and "subject" not in values:
        raise ValueError("the subject's code is missing")
    if plain(values.get("subject", "")) in ("total", "sum", "mean", "average"):
        raise ValueError("it is a summary row, not a subject")
    # A spreadsheet or a script may have turned the label 2 into 2.0.
    labels = (key for key in ("subject", "session", "device") if key in values)
    found: dict[str, Any] = {key: re.sub(r"^(\d+)\.0$", r"\1", values[key]) for key in labels}
    given = {key: text for key, text in values.items() if plain(text) not in _BLANK}
    parsers: dict[str, tuple[str, Callable[[str], object]]] = {
        "file": ("file", tidy_name),
        "age": ("age", lambda text: _number(text, "an age", YOUNGEST, OLDEST)),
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
        if key in given and (attribute not in ("genuine", "number") or "file" in given):
            found[attribute] = parse(given[key])
    if birth := given.get("birth"):
        this_year = datetime.date.today().year
        if re.fullmatch(r"[0-9]{4}(?:[.,]0+)?", birth):
            found["birth_year"] = int(_number(birth, "a year of birth", 1880, this_year - YOUNGEST))
        else:
            found["birth_date"] = _past_date(birth, order)
            if found["birth_date"].year > this_year - YOUNGEST:
                raise ValueError(f"someone born on {found['birth_date']} is too young to sign")
    row = Row(line, **found)
    check_age(row.birth_date.year if row.birth_date else row.birth_year, row.date)
    return row


def check_age(birth_year: int | None, session_date: datetime.date | None) -> None:
    if birth_year and session_date and not YOUNGEST <= (age := session_date.year - birth_year) <= OLDEST:
        raise ValueError(f"born in {birth_year}, the subject would be {age} at the session of {session_date}")


def _check_agreement(row: Row, seen: dict[tuple[object, ...], tuple[object, int]]) -> None:
    """A fact may be repeated, but not contradicted."""
    owners = {
        (row.subject,): ("birth_date", "birth_year", "sex", "hand"),
        (row.subject, row.session): ("date", "month", "age"),
        (None, None, row.file): ("subject", "session", "genuine") if row.file else (),
    }
    for owner, facts in owners.items():
        for fact in facts:
            if (value := getattr(row, fact)) is not None:
                earlier, line = seen.setdefault((*owner, fact), (value, row.line))
                if earlier != value:
                    raise ValueError(f"its {fact.replace('_', ' ')} is {value}, but {earlier} on line {line}")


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
