"""Side tables about subjects, sessions or files (a manifest). One table may hold columns of all three."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sigstudy.pen.errors import ReadError, first_few
from sigstudy.pen.headings import columns_named, is_units_row
from sigstudy.pen.identity import Identity
from sigstudy.pen.metadata import dates, redcap
from sigstudy.pen.metadata.cells import decimal_marks
from sigstudy.pen.metadata.code_column import NO_HINTS, Choice, CodeHints, choose_code_column
from sigstudy.pen.metadata.rows import Refused, Row, is_missing, odd_cells, parse_row
from sigstudy.pen.metadata.session_labels import is_visit_title
from sigstudy.pen.metadata.table_headings import (
    KEY_HEADING,
    KEYS,
    coding_in,
    in_context,
    meaning_of,
    meanings,
)
from sigstudy.pen.metadata.traces import is_trace
from sigstudy.pen.options import ReadOptions
from sigstudy.pen.sheet import Sheet, is_blank, sheets_of
from sigstudy.pen.source import Source
from sigstudy.pen.text import CODE_PAGES, tidy_text
from sigstudy.pen.variables import MOST_CELLS, MOST_COLUMNS, words_of
from sigstudy.pen.workbook import hidden_sheets, is_workbook

_NOT_LETTERS = bytes(code for code in range(256) if not ord("a") <= code <= ord("z"))
_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
_SEPARATORS = "\t;|,"
_OF_PEOPLE = {"birth", "birth_year", "age", "sex", "hand"}
_ROW_COUNTER = re.compile(r"Unnamed: [0-9]+|#")

_Seen = dict[tuple[object, ...], tuple[object, int]]  # by owner and fact, the value and its line


class Column(NamedTuple):
    """One without a fixed meaning."""

    heading: str
    cells: dict[int, str]  # by line, where not empty
    coded: bool = False  # its numbers stand for levels
    remark: str = ""


@dataclass
class Table:
    name: str  # of the file, and of the sheet in a workbook
    rows: list[Row] = field(default_factory=list)
    refused: list[ReadError] = field(default_factory=list)  # one for each row that was left out
    columns: list[Column] = field(default_factory=list)  # that may become variables
    ignored: list[str] = field(default_factory=list)  # headings that mean nothing here
    order: dates.Order = ""
    usual_mark: str = "."  # of decimals, in a table with this separator
    marks: set[str] = field(default_factory=set)  # those that its numbers show
    read_as: dict[str, str] = field(default_factory=dict)  # by fixed meaning, the heading
    remarks: list[str] = field(default_factory=list)
    code_columns: list[str] = field(default_factory=list)  # if it is unclear which; then it has no rows
    code_page: str = ""  # in words; empty for Unicode
    repeats: bool = False  # a session may have several rows, as for its files or a repeating form
    has_events: bool = False  # its sessions are named as REDCap names them, and not as the files do

    @property
    def manifest(self) -> dict[str, Identity]:
        return {
            row.file: Identity(row.subject, row.session, row.genuine, row.number, task=row.task)
            for row in self.rows
            if row.file
        }


class AmbiguousDates(ReadError):
    """The table can be read once someone says what comes first in its dates."""


def read_tables(
    data: bytes, name: str, order: dates.Order = "", hints: CodeHints = NO_HINTS, code_page: str = ""
) -> list[Table]:
    """The side table in a CSV file, or those on a workbook's sheets. It takes the file for one.

    A bad row is refused alone; anything worse raises ReadError.
    """
    source = Source(data, "", ReadOptions(), code_page)
    try:
        headers = _headers(source) or [_any_header(source)]
        tables = [_read(*header, name, order, hints) for header in headers]
    except ReadError as error:
        error.name = name
        raise
    if not is_workbook(data):
        tables[0].code_page = CODE_PAGES.get(source.encoding, "")
    elif hidden := hidden_sheets(data):
        tables[0].remarks.append(f"The hidden sheets of {name} were not read ({hidden}).")
    return tables


def read_each(
    files: Iterable[tuple[str, bytes]], order: dates.Order, hints: CodeHints = NO_HINTS, code_page: str = ""
) -> tuple[list[Table], list[ReadError]]:
    """The tables in these files, given by name and content, and why any file could not be read."""
    tables, errors = list[Table](), list[ReadError]()
    for name, data in files:
        try:
            tables += read_tables(data, name, order, hints, code_page)
        except AmbiguousDates as question:
            errors.append(question)
        except ReadError as error:
            errors.append(Refused(error.cause, error.line, error.name))
    return tables, errors


def manifest_in(
    files: Iterable[tuple[str, bytes]], told: Sequence[str] = (), code_page: str = ""
) -> dict[str, Identity]:
    tables, _ = read_each(files, "day", CodeHints(told=told), code_page)  # dates play no part in it
    return {file: identity for table in tables for file, identity in table.manifest.items()}


def is_side_table(data: bytes) -> bool:
    # Most files of an upload are numbers under few letters, and are turned away here in microseconds.
    opening = data[:8000].removeprefix(codecs.BOM_UTF8)
    letters = opening.lower().translate(None, _NOT_LETTERS).decode()
    if opening.isascii() and not KEY_HEADING.search(letters):
        return False
    try:
        return bool(_headers(Source(data, "", ReadOptions()), top_only=True))
    except ReadError:
        return False


def _headers(source: Source, top_only: bool = False) -> list[tuple[Sheet, int, dict[str, int]]]:
    """Each table's cells, its header's row, and the column of each meaning."""
    found = []
    for sheet in sheets_of(source, _SEPARATORS, top_only):
        if any(columns_named(tuple(cells)) for cells in sheet.top):  # a signature
            return []
        rows = list(enumerate(map(meanings, sheet.top)))
        plain_ones = (row for row in rows if len(row[1]) > 1 and row[1].keys() & KEYS)
        bare_ones = (row for row in rows if _lists_subjects(sheet.top[row[0] :], row[1]))
        personal = (row for row in rows if len(row[1].keys() & _OF_PEOPLE) > 1)  # under unknown codes
        header = next(plain_ones, None) or next(bare_ones, None) or next(personal, None)
        if header and not is_trace(sheet, *header):
            found.append((sheet, *header))
    return found


def _any_header(source: Source) -> tuple[Sheet, int, dict[str, int]]:
    """Of a file that only a user has called a table: the first of its widest rows."""
    sheet = sheets_of(source, _SEPARATORS)[0]
    widths = [sum(map(bool, cells)) for cells in sheet.top]
    if max(widths, default=0) < 2:
        raise ReadError("it holds no table of two columns or more")
    return sheet, (row := widths.index(max(widths))), meanings(sheet.top[row])


def _lists_subjects(top: list[list[str]], columns: dict[str, int]) -> bool:
    """Whether a header such as `subject,group`, with one known heading, is that of a side table."""
    headings, key = top[0], columns.get("subject", columns.get("record"))
    if key is None or sum(map(bool, headings)) < 2:
        return False
    body = [cells for cells in top[1:] if not is_blank(cells)]
    fitting = [cells for cells in body if any(cells[key : key + 1]) and not any(cells[len(headings) :])]
    alone = len(fitting) > 3 and len({cells[key] for cells in fitting}) == 1  # the writer of a recording
    return 2 * len(fitting) > len(body) and not alone


def _read(
    sheet: Sheet, header: int, columns: dict[str, int], name: str, order: dates.Order, hints: CodeHints
) -> Table:
    headings = sheet.top[header]
    table = Table(f"{name}, sheet {sheet.title}" if sheet.title else name)
    table.repeats = bool(columns.keys() & {"file", "instance", "task", "number"})
    table.has_events = "session" not in columns and bool(columns.keys() & {"event", "instance"})
    titled = is_visit_title(sheet.title) and not columns.keys() & {"session", "event", "instance", "file"}
    columns = in_context(columns, titled)
    body = _body(sheet, header, sum(map(bool, headings)) - len(columns), table)
    # A manifest's files have their codes from it, so those say nothing.
    hints = hints._replace(known=()) if "file" in columns else hints
    choice = choose_code_column(headings, body.values(), hints)
    if not choice.columns and not columns.keys() & {*KEYS, "event"}:
        choice = Choice(
            [index for index, heading in enumerate(headings[:8]) if not meaning_of(heading) and heading],
            False,
        )
        if not choice.columns:
            raise ReadError("no column holds the subjects' codes; add one, headed subject", header + 1)
    if not choice.sure:
        return Table(table.name, code_columns=[headings[index] for index in choice.columns])
    if choice.columns:
        columns["subject"] = choice.columns[0]
    others = [i for i, heading in enumerate(headings) if heading and i not in columns.values()]
    table.usual_mark = "," if sheet.separator == ";" else "."
    if not sheet.title:  # a workbook's numbers have points, whatever is typed in its texts
        table.marks = decimal_marks({cell for cells in body.values() for cell in cells})
    _sort_columns(table, headings, body, columns, others)
    typed = {
        line: {key: cells[i] for key, i in columns.items() if i < len(cells) and cells[i]}
        for line, cells in body.items()
    }
    if columns.get("record", -1) == columns.get("subject"):
        del columns["record"]
    table.read_as = {key: headings[index] for key, index in columns.items()}
    if columns.keys() & {"record", "event", "instance"}:
        redcap.name_subjects_and_sessions(list(typed.values()))
    for key in columns.keys() & {"sex", "hand"}:
        _decode(table, key, headings[columns[key]], typed)
    table.order = _date_order(table, typed, order)
    needs_subject, seen = bool(columns.keys() & {"subject", "record"}), _Seen()
    odd = defaultdict[str, list[str]](list)
    for line, values in typed.items():
        if line == header + 2 and not values.keys() & KEYS and is_units_row(body[line]):
            continue
        try:
            if values:
                for key in odd_cells(values):
                    odd[key].append(f"“{values.pop(key)[:40]}”")
                values |= {"session": sheet.title} if titled else {}
                row = parse_row(line, values, table.order, needs_subject)
                _check_agreement(row, seen)
                table.rows.append(row)
            elif sum(map(bool, body[line])) > 1:  # one cell alone is a footnote
                raise ValueError("it names no subject or session")
        except ValueError as error:
            table.refused.append(Refused(str(error), line, table.name))
    for key, cells in odd.items():
        shown = first_few(list(dict.fromkeys(cells)), 3)
        table.remarks.append(
            f"Column “{headings[columns[key]]}”: Not understood, and so missing ({len(cells):,}): {shown}."
        )
    return table


def _body(sheet: Sheet, header: int, variables: int, table: Table) -> dict[int, list[str]]:
    headings, body = sheet.top[header], {}
    if any(headings[MOST_COLUMNS:]):
        raise ReadError(f"it has more than {MOST_COLUMNS} columns; keep those that you need", header + 1)
    if variables * sum(map(bool, sheet.lines[header + 1 :])) > MOST_CELLS:
        raise ReadError(f"its variables have more than {MOST_CELLS:,} cells; keep the columns that you need")
    for line, cells in sheet.rows(header + 1):
        if is_blank(cells) or cells == headings:
            continue
        if any(cells[len(headings) :]):
            table.refused.append(Refused("it has more values than the header has columns", line, table.name))
        else:
            body[line] = [*map(tidy_text, cells)]
    return body


def _sort_columns(
    table: Table, headings: list[str], body: dict[int, list[str]], columns: dict[str, int], others: list[int]
) -> None:
    from_redcap = bool(columns.keys() & {"record", "event", "instance"})
    about_files = "file" in columns and "subject" not in columns
    for index in others:
        heading = headings[index]
        cells = {line: row[index] for line, row in body.items() if index < len(row) and row[index]}
        bookkeeping = from_redcap and redcap.is_bookkeeping(heading, cells.values())
        if about_files or bookkeeping or _ROW_COUNTER.fullmatch(heading):
            table.ignored.append(heading)
        elif (meaning := meaning_of(heading)) in ("month", "device") and meaning not in columns:
            remark = f"Without a session column, it is a variable and not the sessions' {meaning}."
            table.columns.append(Column(heading, cells, remark=remark))
        else:
            table.columns.append(Column(heading, cells))


def _decode(table: Table, key: str, heading: str, typed: dict[int, dict[str, str]]) -> None:
    """Studies differ in whether 1 is male or female. Unless the heading says, the numbers are a variable."""
    cells = {line: row[key] for line, row in typed.items() if not is_missing(key, row.get(key, ""))}
    if 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells.values()) <= len(cells):
        return
    if coding := coding_in(heading):
        for line, cell in cells.items():
            typed[line][key] = coding.get(cell.removesuffix(".0"), cell)
        return
    example = "Sex (1=male, 2=female)" if key == "sex" else "Hand (1=right, 2=left)"
    remark = f"The numbers are not read as the {key}. For that, head the column as in “{example}”."
    table.columns.append(Column(f"{key} code", cells, coded=True, remark=remark))
    del table.read_as[key]
    for line in cells:
        del typed[line][key]


def _date_order(table: Table, typed: dict[int, dict[str, str]], told: dates.Order) -> dates.Order:
    """One date such as 23/11/2004 settles the order for the whole table."""
    cells = [(line, row[key]) for line, row in typed.items() for key in ("birth", "date") if key in row]
    if settled := dates.settled_order(text for _, text in cells):
        return settled
    dated = [column for column in table.columns if "date" in words_of(column.heading)]
    if not told and (settled := dates.settled_order(text for c in dated for text in c.cells.values())):
        return settled
    for line, text in cells:
        if not told and dates.is_ambiguous(text):
            raise AmbiguousDates(f"d{dates.ask_about(text)[1:]}?", line)
    return told


def _check_agreement(row: Row, seen: _Seen) -> None:
    """A fact may be repeated, but not contradicted."""
    owners = {
        (row.subject,): ("birth_date", "birth_year", "sex", "hand", "first_age"),
        (row.subject, row.session): ("date", "month", "age"),
        (None, None, row.file): ("subject", "session", "genuine") if row.file else (),
    }
    for owner, facts in owners.items():
        for fact in facts:
            if (value := getattr(row, fact)) is not None:
                earlier, line = seen.setdefault((*owner, fact), (value, row.line))
                if earlier != value:
                    raise ValueError(f"its {fact.replace('_', ' ')} is {value}, but {earlier} on line {line}")
