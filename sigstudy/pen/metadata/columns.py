"""The other columns of side tables as variables: which are taken, as what, and each row's values."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import count

from sigstudy.pen.errors import first_few
from sigstudy.pen.metadata import cells as reading
from sigstudy.pen.metadata import dates
from sigstudy.pen.metadata.entered import DROPPED, EMPTY, OPEN, ColumnReport, Entered
from sigstudy.pen.metadata.identifying import identifying_content, identifying_heading
from sigstudy.pen.metadata.redcap import is_checkbox
from sigstudy.pen.metadata.roster import Roster
from sigstudy.pen.metadata.rows import Row
from sigstudy.pen.metadata.session_labels import SessionLabels
from sigstudy.pen.metadata.table_answers import APART, THOUSANDS, TableAnswers
from sigstudy.pen.metadata.table_headings import OF_SESSIONS, meaning_of
from sigstudy.pen.metadata.tables import Column, Table
from sigstudy.pen.metadata.wide import Part, is_doubtful, look_wide, split_headings
from sigstudy.pen.variables import (
    LONGEST_HEADING,
    LONGEST_TEXT,
    MOST_VARIABLES,
    SESSION,
    SUBJECT,
    Kind,
    Variable,
    name_for,
)

_EXAMPLES = 4


@dataclass
class Line:
    """All that one line of a table says. By session, with None for the row's own."""

    table: Table
    row: Row
    values: defaultdict[str | None, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    facts: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))  # as date_v2
    gaps: set[str] = field(default_factory=set)  # variables that it calls missing at its session


@dataclass
class _Source:
    table: Table
    lines: dict[int, Line]
    column: Column
    session: str | None


def read_columns(
    tables: list[Table], roster: Roster, sessions: SessionLabels, answers: TableAnswers, entered: Entered
) -> tuple[list[Line], dict[str, Variable]]:
    """The tables' lines, and the variables that they give values to."""
    lines, labels, groups = list[Line](), dict[str, str](), defaultdict[str, list[_Source]](list)
    for table in tables:
        own = {row.line: Line(table, row) for row in table.rows}
        lines += own.values()
        parts, taken = _wide_parts(table, roster, sessions, answers, entered), set[tuple[str, str | None]]()
        for column in table.columns:
            label, session = parts.get(column.heading) or (column.heading, None)
            if session and (meaning := meaning_of(label)) in OF_SESSIONS:
                _give_facts(_Source(table, own, column, session), meaning, entered)
                continue
            stem = name_for(label.replace("(choice=", "("))
            names = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
            name = next(name for name in names if (name, session) not in taken)
            taken.add((name, session))
            labels.setdefault(name, " ".join(label.split())[:LONGEST_HEADING])
            groups[name].append(_Source(table, own, column, session))
    variables = {}
    for name, sources in groups.items():
        if variable := _Reader(name, labels[name], sources, roster, answers, entered).read():
            variables[name] = variable
    if not any(table.code_columns for table in tables):  # or some columns are yet to be read
        _check_answers(answers, tables, set(groups), entered)
    if len(variables.keys() | roster.variables.keys()) > MOST_VARIABLES:
        entered.asked[f"A study has at most {MOST_VARIABLES} variables. Which columns can go?"] = (
            "Give --drop."
        )
        return [replace(line, values=defaultdict(dict)) for line in lines], {}
    return lines, variables


def _give_facts(source: _Source, meaning: str, entered: Entered) -> None:
    """Of a column such as date_v2 or age_v1."""
    cells = source.column.cells
    unclear = next(filter(dates.is_ambiguous, cells.values()), "") if meaning == "date" else ""
    if unclear and not source.table.order:
        _ask_for_date_order(unclear, source.column.heading, entered)
        return
    for number in source.lines.keys() & cells.keys():
        source.lines[number].facts[str(source.session)][meaning] = cells[number]


def _ask_for_date_order(cell: str, heading: str, entered: Entered) -> None:
    question = f"{dates.ask_about(cell)} (column “{heading[:40]}”)?"
    entered.date_question = entered.date_question or question
    entered.asked[entered.date_question] = dates.REMEDY


def _wide_parts(
    table: Table, roster: Roster, sessions: SessionLabels, answers: TableAnswers, entered: Entered
) -> dict[str, Part]:
    if not table.rows or any(row.session for row in table.rows):
        return {}
    headings = [column.heading for column in table.columns]
    known = {name for name, variable in roster.variables.items() if variable.of == SESSION}
    parts = split_headings(headings, sessions, known)
    if unmatched := [heading for heading in look_wide(headings, sessions) if heading not in parts]:
        entered.remarks.append(
            f"No session matches {first_few(unmatched, 4)}, so each is a variable of its own. "
            "If they are about sessions, end each with _ and a session's label, "
            "and add the table with or after the recordings."
        )
    apart = {name_for(column) for column, kind in answers.types.items() if kind == APART}
    stems = {
        name_for(p.stem) for heading, p in parts.items() if apart & {name_for(heading), name_for(p.stem)}
    }
    return {heading: part for heading, part in parts.items() if name_for(part.stem) not in stems}


def _check_answers(answers: TableAnswers, tables: list[Table], names: set[str], entered: Entered) -> None:
    """A slip in --drop must not let a column in."""
    headings = [heading for t in tables for heading in (*t.ignored, *(each.heading for each in t.columns))]
    names |= {*map(name_for, headings)}
    retyped = [column for column, kind in answers.types.items() if kind != APART]
    for option, columns in ("keep", answers.keep), ("drop", answers.drop), ("types", retyped):
        if unknown := [column for column in columns if name_for(column) not in names]:
            entered.asked[f"No table has a variable called {first_few(unknown)}."] = f"Correct --{option}."


class _Reader:
    """Of the columns that give one variable."""

    def __init__(
        self,
        name: str,
        label: str,
        sources: list[_Source],
        roster: Roster,
        answers: TableAnswers,
        entered: Entered,
    ) -> None:
        self.name, self.label, self.sources, self.roster, self.entered = name, label, sources, roster, entered
        self.known = roster.variables.get(name)
        headings = list(dict.fromkeys(each.column.heading[:LONGEST_HEADING] for each in sources))
        names = {name, *(name_for(each) for each in headings if not name.startswith(f"{name_for(each)}_"))}
        self.dropped = any(name_for(column) in names for column in answers.drop)
        self.kept = not self.dropped and any(name_for(column) in names for column in answers.keep)
        told = next(
            (k for column, k in answers.types.items() if k != APART and name_for(column) in names), ""
        )
        self.told = Kind.NUMBER if told == THOUSANDS else Kind(told) if told else None
        self.thousands = told == THOUSANDS if told else None
        self.cells = reading.without_missing(
            Counter(cell for each in sources for n, cell in each.column.cells.items() if n in each.lines)
        )
        self.report = ColumnReport(
            name=name,
            label=label,
            headings=headings,
            wide=any(each.session for each in sources),
            doubtful_visits=any(each.session and is_doubtful(each.column.heading) for each in sources),
            kind="",
            of="",
            known=bool(self.known),
            examples=[],
            given=0,
            missing=0,
            remarks=[each.column.remark for each in sources if each.column.remark][:1],
            identifying="",
            has_codes=False,
            unclear=False,
            left_out="",
        )

    def read(self) -> Variable | None:
        """Puts its values into the lines. None if it is left out."""
        report = self.report
        self.entered.columns.append(report)
        if not self.cells:
            report["left_out"] = EMPTY
            if not self.known or self.dropped:
                return None
            self._give({})
            return self.known._replace(of=SUBJECT)
        report["identifying"] = self._identifying()
        report["kind"] = kind = self._kind()
        if self.dropped and not report["identifying"]:
            report["left_out"] = DROPPED
            return None
        if why := self._fault():
            report["left_out"] = why
            return None
        values = self._values(kind)
        report["examples"] = [cell[:40] for cell, _ in self.cells.most_common(_EXAMPLES)]
        report["has_codes"] = bool(values.codes)
        if self._ask(values):
            report["left_out"] = OPEN
            return None
        report["remarks"] += values.remarks
        self._give(values.by_cell)
        if kind == Kind.CATEGORY:
            self.entered.as_sent |= {(self.name, level): cell for cell, level in values.by_cell.items()}
        report["missing"] = sum(len(each.lines) for each in self.sources) - report["given"]
        report["of"] = of = SESSION if report["wide"] else SUBJECT
        return Variable(self.name, self.label, kind, of)

    def _give(self, by_cell: dict[str, str]) -> None:
        for source in self.sources:
            for number, line in source.lines.items():
                cell = source.column.cells.get(number, "")
                if value := by_cell.get(cell):
                    line.values[source.session][self.name] = value
                    self.report["given"] += 1
                elif cell and line.row.session:
                    line.gaps.add(self.name)

    def _identifying(self) -> str:
        """What an admin has let into the study is not asked about again."""
        if self.known and not self.known.kind.analysable:
            return ""
        held = {
            (line.row.subject or number, cell)
            for each in self.sources
            for number, line in each.lines.items()
            if (cell := each.column.cells.get(number, "")) in self.cells
        }
        holders = Counter(cell for _, cell in held)
        by_heading = "" if self.known else identifying_heading(self.label, holders)
        familiar = self.known and self.roster.levels(self.name).intersection(self.cells)
        return by_heading or ("" if familiar else identifying_content(self.label, holders))

    def _kind(self) -> Kind:
        if self.known or self.told:
            return self.known.kind if self.known else Kind(str(self.told))
        if self.report["identifying"]:
            return Kind.TEXT
        coded = any(each.column.coded or is_checkbox(each.column.heading) for each in self.sources)
        return Kind.CATEGORY if coded and len(self.cells) < 10 else reading.guess_kind(self.label, self.cells)

    def _fault(self) -> str:
        if self.report["identifying"] and not self.kept:
            return f"it looks like {self.report['identifying']}"
        if max(map(len, self.cells)) > LONGEST_TEXT:
            return f"a value is longer than {LONGEST_TEXT:,} characters"
        for source in [each for each in self.sources if each.table.repeats]:
            seen: dict[tuple[str | None, str | None], str] = {}
            for number, line in source.lines.items():
                cell = source.column.cells.get(number, "")
                if cell in self.cells and seen.setdefault((line.row.subject, line.row.session), cell) != cell:
                    return f"it has several values for one {SESSION if line.row.session else SUBJECT}"
        return ""

    def _values(self, kind: Kind) -> reading.Values:
        tables = [each.table for each in self.sources]
        if kind == Kind.NUMBER:
            # One table's habit says nothing of another's.
            alike = all(
                (each.marks, each.usual_mark) == (tables[0].marks, tables[0].usual_mark) for each in tables
            )
            usual = {each.usual_mark for each in tables}
            marks, usual_mark = tables[0].marks if alike else set(), usual.pop() if len(usual) == 1 else ""
            return reading.read_numbers(self.cells, marks, usual_mark, self.thousands, self.kept)
        if kind == Kind.DATE:
            orders: set[dates.Order] = {table.order for table in tables}
            return reading.read_dates(self.cells, orders.pop() if len(orders) == 1 else "")
        if kind == Kind.CATEGORY:
            known = sorted(self.roster.levels(self.name)) if self.known else []
            return reading.read_levels(self.cells, known, self.kept)
        return reading.Values(kind, {cell: " ".join(cell.split()) for cell in self.cells})

    def _ask(self, values: reading.Values) -> bool:
        asked, where = self.entered.asked, f"“{values.unclear[:40]}” (column “{self.label}”)"
        if self.known and self.told not in (None, self.known.kind):
            question = f"The study's variable {self.name} is of the kind {self.known.kind}, not {self.told}."
            asked[question] = "Retype it on the study's Variables page."
        elif values.unclear and values.kind == Kind.DATE:
            _ask_for_date_order(values.unclear, self.label, self.entered)
        elif values.unclear:
            self.report["unclear"] = True
            asked[f"Are those decimals or thousands in {where}?"] = (
                f"Give --types {self.name}=number for decimals, or {self.name}={THOUSANDS} "
                "(in Python, types={…})."
            )
        else:
            return False
        return True
