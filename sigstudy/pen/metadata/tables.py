"""Side tables about subjects, sessions or files (a manifest). One table may hold columns of all three."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from sigstudy.pen.errors import ReadError
from sigstudy.pen.headings import columns_named, plain
from sigstudy.pen.identity import Identity
from sigstudy.pen.metadata import dates
from sigstudy.pen.metadata.rows import Row, parse_row
from sigstudy.pen.options import ReadOptions
from sigstudy.pen.sheet import Sheet, is_blank, sheets_of
from sigstudy.pen.source import Source
from sigstudy.pen.workbook import is_workbook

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
    "task": "task|taskname",
    "number": "number|order|repetition|trial",
}
_KEY_HEADING = re.compile("|".join(_HEADINGS[key] for key in ("subject", "session", "file")))
_ANY_HEADING = re.compile("|".join(f"(?P<{key}>{pattern})" for key, pattern in _HEADINGS.items()))
_REMARK = re.compile(r"[(\[].*")
_NOT_LETTERS = bytes(code for code in range(256) if not ord("a") <= code <= ord("z"))


@dataclass
class Table:
    name: str  # of the file, and of the sheet in a workbook
    rows: list[Row] = field(default_factory=list)
    refused: list[ReadError] = field(default_factory=list)  # one for each row that was left out
    ignored: list[str] = field(default_factory=list)  # headings that mean nothing here

    @property
    def manifest(self) -> dict[str, Identity]:
        return {
            row.file: Identity(row.subject, row.session, row.genuine, row.number, task=row.task)
            for row in self.rows
            if row.file
        }


class AmbiguousDates(ReadError):
    """The table can be read once someone says whether the day or the month comes first."""


def read_tables(data: bytes, name: str, order: dates.Order = "") -> list[Table]:
    """The side table in a CSV file, or those on a workbook's sheets; none in any other file.

    A bad row is refused alone; anything worse raises ReadError.
    """
    try:
        return [_read(*header, name, order) for header in _headers(data)]
    except ReadError as error:
        error.name = name
        raise


def read_each(files: Iterable[tuple[str, bytes]], order: dates.Order) -> tuple[list[Table], list[ReadError]]:
    """The tables in these files, given by name and content, and why any file could not be read."""
    tables, errors = [], []
    for name, data in files:
        try:
            tables += read_tables(data, name, order)
        except ReadError as error:
            errors.append(error)
    return tables, errors


def manifest_in(files: Iterable[tuple[str, bytes]]) -> dict[str, Identity]:
    tables, _ = read_each(files, "day")  # dates play no part in it
    return {file: identity for table in tables for file, identity in table.manifest.items()}


def is_side_table(data: bytes) -> bool:
    try:
        return bool(_headers(data, top_only=True))
    except ReadError:
        return False


def _headers(data: bytes, top_only: bool = False) -> list[tuple[Sheet, int, dict[str, int]]]:
    """Each table's cells, its header's row, and the column of each meaning."""
    # Most files of an upload are numbers under few letters, and are turned away here in microseconds.
    letters = data[:8000].lower().translate(None, _NOT_LETTERS).decode()
    if not _KEY_HEADING.search(letters) and not is_workbook(data):
        return []
    found = []
    for sheet in sheets_of(Source(data, "", ReadOptions()), separators="\t;|,", top_only=top_only):
        if any(columns_named(tuple(cells)) for cells in sheet.top):  # a signature
            return []
        for index, columns in enumerate(map(_columns, sheet.top)):
            if len(columns) > 1 and columns.keys() & {"subject", "file", "session"}:
                found.append((sheet, index, columns))
                break
    return found


def _columns(headings: list[str]) -> dict[str, int]:
    """The leftmost column for each meaning, except that a bare `id` or `code` gives way to `subject`."""
    found: dict[str, int] = {}
    names = {i: plain(_REMARK.sub("", heading[:100])) for i, heading in enumerate(headings[:100]) if heading}
    for index, name in sorted(names.items(), key=lambda each: each[1] in ("id", "code")):
        if match := _ANY_HEADING.fullmatch(name):
            found.setdefault(str(match.lastgroup), index)
    return found


def _read(sheet: Sheet, header: int, columns: dict[str, int], name: str, order: dates.Order) -> Table:
    headings = sheet.top[header]
    name = f"{name}, sheet {sheet.title}" if sheet.title else name
    table = Table(
        name, ignored=[text for i, text in enumerate(headings) if text and i not in columns.values()]
    )
    typed = []
    for line, cells in sheet.rows(header + 1):
        values = {key: cells[i] for key, i in columns.items() if i < len(cells) and cells[i]}
        if any(cells[len(headings) :]) and not is_blank(cells):
            table.refused.append(ReadError("it has more values than the header has columns", line, name))
        elif values and not is_blank(cells) and cells != headings:
            typed.append((line, values))
    order = _date_order(typed, order)
    seen: dict[tuple[object, ...], tuple[object, int]] = {}
    for line, values in typed:
        try:
            row = parse_row(line, values, order, needs_subject="subject" in columns)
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
