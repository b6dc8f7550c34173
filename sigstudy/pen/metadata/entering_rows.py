"""Entering the lines of side tables into a roster. No message quotes a value that the study holds."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sigstudy.pen.errors import first_few
from sigstudy.pen.metadata.ages import Birth, birth_year, is_possible, to_a_tenth
from sigstudy.pen.metadata.columns import Line, read_columns
from sigstudy.pen.metadata.dates import check_session_date
from sigstudy.pen.metadata.entered import Entered
from sigstudy.pen.metadata.roster import (
    FACT_LABELS,
    LONGEST_DEVICE,
    LONGEST_LABEL,
    VALUES,
    Key,
    Roster,
    Value,
    updated,
)
from sigstudy.pen.metadata.rows import Refused, Row, parse_row
from sigstudy.pen.metadata.session_labels import SessionLabels
from sigstudy.pen.metadata.table_answers import TableAnswers
from sigstudy.pen.metadata.tables import Table
from sigstudy.pen.schedule import DAYS_PER_YEAR, days_in
from sigstudy.pen.variables import LONGEST_TEXT, SESSION, SUBJECT, Kind, Variable

Facts = dict[Key, dict[str, Value]]
Values = dict[Key, dict[str, str]]

_WHICH_SESSION = "no session is named, and the subject has none or several; add a session column"


def enter_tables(
    roster: Roster, tables: list[Table], may_overwrite: bool, answers: TableAnswers, entered: Entered
) -> None:
    labels = roster.all_labels | {row.session for table in tables for row in table.rows if row.session}
    entered.refused += [refusal for table in tables for refusal in table.refused]
    entered.remarks += [remark for table in tables for remark in table.remarks]
    lines, variables = read_columns(tables, roster, SessionLabels(labels, answers.sessions), answers, entered)
    entered.decodings = list(_decodings(tables, lines))
    entering = _Entering(roster, variables | roster.variables, may_overwrite)
    # An age or a date without a session needs the sessions, which may stand further down or in another table.
    for line in sorted(lines, key=lambda line: not line.row.session and bool(line.row.age or line.row.date)):
        try:
            entering.enter(line)
            entered.rows += 1
        except ValueError as error:
            entered.refused.append(Refused(str(error), line.row.line, line.table.name))
    if entering.undated:
        warning = f"The dates of {first_few(entering.undated)} were not set: {_WHICH_SESSION}."
        entered.warnings[warning] = ""
    given = {name for values in entering.said.values() for name in values}
    # Whether a date or a text now varies would tell a sender who may not see it that they had guessed right.
    unseen = {n: v for n, v in roster.variables.items() if not (may_overwrite or v.kind.analysable)}
    shared = [name for name, each in roster.variables.items() if each.of == SUBJECT and name not in unseen]
    # Where a table says that a value is missing, that of another session must not stand in.
    gapped = {name for name, keys in entering.gaps.items() if keys & roster.borrowing(name)}
    roster.declare(
        [v._replace(of=SESSION) if n in gapped else v for n, v in variables.items() if n in given | gapped]
    )
    _warn_of_gaps(roster, shared, {n: keys for n, keys in entering.gaps.items() if n not in unseen}, entered)
    if withdrawn := sorted(roster.withdrawn & {str(key.subject) for key in entering.said}):
        entered.warnings[f"The tables speak of subjects who have withdrawn: {first_few(withdrawn)}."] = ""
    for column in entered.columns:
        if column["of"] and column["name"] in roster.variables:
            column["of"] = unseen.get(column["name"], roster.variables[column["name"]]).of


def _decodings(tables: list[Table], lines: list[Line]) -> Iterator[str]:
    """Words to tell a wrong code page by. They come from what is taken, since the rest may name people."""
    for table in [each for each in tables if each.code_page]:
        texts = [*table.read_as.values(), *table.code_columns, *(each.heading for each in table.columns)]
        for line in (each for each in lines if each.table is table):
            texts += filter(None, [line.row.subject, line.row.session, line.row.device])
            texts += (text for values in line.values.values() for text in values.values() if len(text) < 40)
        if words := [text[:40] for text in dict.fromkeys(texts) if not text.isascii()]:
            yield f"{table.name} was read as {table.code_page} text ({first_few(words, 8)})."


def _warn_of_gaps(roster: Roster, shared: list[str], gaps: dict[str, set[Key]], entered: Entered) -> None:
    """`shared` names the variables that were the subject's before."""
    for name in shared:
        if roster.variables[name].of == SESSION and (lost := len(roster.borrowing(name))):
            warning = (
                f"The variable {name} was the subject's, and now differs between sessions. "
                f"So each value holds only where it was given. Sessions that lose theirs: {lost:,}."
            )
            entered.warnings[warning] = ""
    for name, keys in gaps.items():
        lacking = (key for key in keys if name not in roster.values(key))
        if filled := sum(name in roster.values(Key(key.subject)) for key in lacking):
            warning = (
                f"Sessions where {name} is called missing, but the subject's own value holds: {filled:,}."
            )
            entered.warnings[warning] = ""


class _Entering:
    def __init__(self, roster: Roster, variables: dict[str, Variable], may_overwrite: bool) -> None:
        self.roster, self.variables, self.may_overwrite = roster, variables, may_overwrite
        self.said: defaultdict[Key, dict[str, str]] = defaultdict(dict)  # the values that these tables gave
        self.gaps = defaultdict[str, set[Key]](set)  # by variable, the sessions at which they call it missing
        self.undated: list[str] = []  # subjects whose row was taken without its date

    def enter(self, line: Line) -> None:
        """All of the line or, raising ValueError, none of it."""
        roster, row = self.roster, line.row
        if row.file and Key(row.subject) not in roster.facts:  # a manifest may list more than was uploaded
            return
        closed = set() if self.may_overwrite else roster.withdrawn
        if row.subject in closed:
            raise ValueError("its subject has withdrawn consent")
        having = (code for code, own in roster.labels.items() if row.session in own and code not in closed)
        codes = [row.subject] if row.subject else list(having)
        if not codes:
            raise ValueError(
                "no subject has this session yet; add a subject column, or upload signatures first"
            )
        rows = [row]
        for label, cells in line.facts.items():
            wide = parse_row(row.line, cells, line.table.order, needs_subject=False)
            if wide != Row(row.line):
                rows.append(
                    replace(wide, session=label, birth_date=row.birth_date, birth_year=row.birth_year)
                )
        facts: Facts = defaultdict(dict)
        values: Values = {}
        for code in codes:
            for each in rows:
                for key, stated in _facts(roster, each, code).items():
                    facts[key] |= {name: value for name, value in stated.items() if value is not None}
            values |= {Key(code, label or row.session): own for label, own in line.values.items()}
        placed = not row.date or any(key.session and "date" in stated for key, stated in facts.items())
        if not placed and not any(facts.values()) and not any(values.values()):
            raise ValueError(f"its date sets nothing: {_WHICH_SESSION}")
        self._check_agreement(values)
        values = self._with_their_sessions(values)
        if not self.may_overwrite:
            self._refuse_overwriting(facts, values)
        for key in dict.fromkeys([*facts, *values]):
            # A schedule or a manifest describes what files bring, and keeps nobody once those are gone.
            if row.subject and not row.file:
                roster.add(key)
            if key in roster.facts:
                for name, value in facts[key].items():
                    roster.state(key, name, value, implied=self._only_confirms(key, value, name))
                self._state(key, values.get(key, {}))
        self.undated += codes * (not placed)
        for name in line.gaps:
            self.gaps[name].update(Key(code, row.session) for code in codes)

    def _state(self, key: Key, values: dict[str, str]) -> None:
        self.said[key] |= values
        # To refuse all but the right date or text would give it away, so these only fill gaps.
        unseen = {} if self.may_overwrite else {n: v for n, v in values.items() if not self._is_open(n)}
        self.roster.state(key, VALUES, {n: v for n, v in values.items() if n not in unseen} or None)
        self.roster.state(key, VALUES, unseen or None, implied=True)

    def _is_open(self, name: str) -> bool:
        return self.variables[name].kind.analysable

    def _differ(self, name: str, one: str, other: str) -> bool:
        kind = self.variables[name].kind
        return one != other and kind.read(one) != kind.read(other)

    def _check_agreement(self, values: Values) -> None:
        for key, own in values.items():
            for name, earlier in self.said[key].items():
                if name not in own or not self._differ(name, own[name], earlier):
                    continue
                if self.variables[name].kind == Kind.TEXT and len(earlier + own[name]) < LONGEST_TEXT - 2:
                    own[name] = f"{earlier}; {own[name]}"  # two sheets may each have notes
                else:
                    owner = SESSION if key.session else SUBJECT
                    raise ValueError(f"its {name} differs from an earlier row's for this {owner}")

    def _with_their_sessions(self, values: Values) -> Values:
        """A subject's value also replaces the one that an earlier long table repeated at each session."""
        found = dict(values)
        for subject, own in [(str(key.subject), own) for key, own in values.items() if not key.session]:
            for label in self.roster.labels.get(subject, ()):
                key = Key(subject, label)
                held = (self.roster.values(key).keys() & own.keys()) - self.said[key].keys()
                if stale := {name: own[name] for name in held if self.variables[name].of == SUBJECT}:
                    found[key] = stale | found.get(key, {})
        return found

    def _only_confirms(self, key: Key, value: Value, name: str) -> bool:
        """To refuse every day of the month but the right one would give a birth date away."""
        known = self.roster.birth(key.subject or "")
        return (
            name == "birth"
            and not self.may_overwrite
            and key not in self.roster.created
            and isinstance(value, datetime.date)
            and isinstance(known, datetime.date)
            and value.replace(day=1) == known.replace(day=1)
        )

    def _refuse_overwriting(self, facts: Facts, values: Values) -> None:
        roster = self.roster
        for key, stated in facts.items():
            for name, value in stated.items():
                current = roster.get(key, name)
                if key in roster.created or current is None or self._only_confirms(key, value, name):
                    continue
                # Neither a year beside a date within it, nor the reverse, is a change.
                if updated(current, value, False) != current and updated(value, current, False) != value:
                    raise _for_admins(f"{'an' if name == 'age' else 'a'} {FACT_LABELS.get(name, name)}")
        for key, own in values.items():
            subject = Key(key.subject)
            shared = {n: v for n, v in roster.values(subject).items() if n not in self.said[subject]}
            held = {n: v for n, v in shared.items() if not key.session or self.variables[n].of == SUBJECT}
            for name, current in (held | roster.values(key)).items():
                if name in own and self._is_open(name) and self._differ(name, own[name], current):
                    raise _for_admins(f"a value of {name}")


def _for_admins(what: str) -> ValueError:
    return ValueError(f"it would change {what}, which only an admin may do")


def _facts(roster: Roster, row: Row, code: str) -> Facts:
    for text, longest in (code, LONGEST_LABEL), (row.session, LONGEST_LABEL), (row.device, LONGEST_DEVICE):
        if text and (len(text) > longest or not text.isprintable()):
            raise ValueError(f"“{text[:40]}” is not plain text of at most {longest} characters")
    days = {label: roster.time(code, label).date for label in roster.labels.get(code, ())}
    session = row.session or _session_on(row.date, days)
    if row.date:
        check_session_date(row.date, Key(code, session) in roster.signed)
    birth: Birth | None = row.birth_date or row.birth_year
    others = [day for label, day in days.items() if label != session or not row.date]
    for day in [row.date, *(others if birth else ())]:
        if not is_possible(birth or roster.birth(code), day):
            raise ValueError(f"the subject would be too young or too old to sign at the session of {day}")
    first = min(filter(None, [*others, row.date if session else None]), default=None)
    if row.age is not None and not birth:
        _check_age(row.age, roster.birth(code), first, row.date or days.get(session or "") or first)
    own: dict[str, Value] = {"birth": birth, "sex": row.sex, "hand": row.hand, "age": row.first_age}
    if session:
        at_it = {"date": row.date, "offset_days": days_in(row.month), "device": row.device, "age": row.age}
        return {Key(code): own, Key(code, session): dict[str, Value](at_it)}
    if row.age is not None and row.first_age is None:
        since = (row.date - first).days if row.date and first else 0
        own["age"] = to_a_tenth(row.age - since / DAYS_PER_YEAR)
    return {Key(code): own}


def _session_on(day: datetime.date | None, days: dict[str, datetime.date | None]) -> str | None:
    """For a row with a date and no session: the one on that day, or the only one if that has no date."""
    fitting = [label for label, own in days.items() if own == day or (own is None and len(days) == 1)]
    return fitting[0] if day and len(fitting) == 1 else None


def _check_age(
    age: float, birth: Birth | None, first: datetime.date | None, day: datetime.date | None
) -> None:
    """It reads only the years, and allows for a table that repeats the age at the first session."""
    if birth and day and not (first or day).year - 2 <= birth_year(birth) + int(age) <= day.year + 1:
        raise ValueError("its age does not fit the subject's year of birth")
