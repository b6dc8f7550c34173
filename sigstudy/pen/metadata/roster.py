"""Subjects and sessions with their facts, and the statements that gave them those."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sigstudy.pen.metadata.ages import Birth, ages_at
from sigstudy.pen.schedule import Schedule, SessionTime, Visit
from sigstudy.pen.variables import SESSION, SUBJECT, Typed, Variable

LONGEST_LABEL = 64  # of a subject or a session
LONGEST_DEVICE = 120
EXISTS = ""  # the name of the fact that there is such a subject or session
ORDER = "session_order"  # the one fact of the study itself
VALUES = "values"  # one fact holds all the variables, as text by name, since a table may have hundreds
SESSION_FACTS = ("date", "offset_days", "device", "age", VALUES)
FACT_LABELS = {
    "birth": "birth date or year",
    "offset_days": "nominal offset in days",
    ORDER: "order of sessions",
}

Value = datetime.date | float | str | list[str] | dict[str, str] | None


class Key(NamedTuple):
    """A session, or a subject, or with neither the study."""

    subject: str | None = None
    session: str | None = None


class Statement(NamedTuple):
    key: Key
    fact: str
    value: Value = None
    implied: bool = False  # by a recording or its name, rather than said by a table or a person


def updated(current: Value, value: Value, implied: bool) -> Value:
    """A fact after one more statement. An implied one only fills a gap, and a year keeps a date within it."""
    if isinstance(current, dict) and isinstance(value, dict):
        return value | current if implied else current | value
    same_year = isinstance(current, datetime.date) and current.year == value
    return current if same_year or (implied and current is not None) else value


class Roster:
    """It starts empty for files, or from a study. `statements` is what has been added since."""

    def __init__(self, start_date: datetime.date | None = None, order: Sequence[str] = ()) -> None:
        self.start_date, self.order = start_date, list(order)
        self.facts: dict[Key, dict[str, Value]] = {}
        self.labels: defaultdict[str, list[str]] = defaultdict(list)  # of each subject's sessions
        self.variables: dict[str, Variable] = {}  # by name
        self.declared: dict[str, Variable] = {}  # those that new tables speak of, as they alone have them
        self.recorded: set[str] = set()  # subjects who had recordings before
        self.renamed: dict[str, str] = {}  # by a subject's new code, the old one
        self.recorded_labels: set[str] = set()  # of sessions that had recordings before
        self.relabelled: dict[str, str] = {}  # by a label that gave way to the files', the new one
        self.aliases: dict[str, str] = {}  # by an earlier table's code, the subject whom it was joined to
        self.joined: dict[str, str] = {}  # likewise, for the new tables
        self.signed: set[Key] = set()  # the sessions that hold a genuine recording
        self.withdrawn: set[str] = set()  # subjects whose dates settle nobody's order
        self.statements: dict[tuple[Key, str, bool], Statement] = {}
        self.created: set[Key] = set()
        self.earlier: dict[tuple[Key, str], Value] = {}  # what each stated fact was before

    def know(self, key: Key, facts: dict[str, Value]) -> None:
        """Adds a subject or session that was there before."""
        self.facts[key] = {name: value for name, value in facts.items() if value not in (None, "", {})}
        if key.subject and key.session:
            self.labels[key.subject].append(key.session)

    @property
    def subjects(self) -> list[str]:
        return [key.subject for key in self.facts if key.subject and not key.session]

    @property
    def all_labels(self) -> set[str]:
        return {label for own in self.labels.values() for label in own}

    def get(self, key: Key, fact: str) -> Value:
        return self.order if fact == ORDER else self.facts.get(key, {}).get(fact)

    def birth(self, subject: str) -> Birth | None:
        birth = self.get(Key(subject), "birth")
        return birth if isinstance(birth, datetime.date | int) else None

    def ages(self, subject: str, visits: Sequence[Visit]) -> list[float | None]:
        keys = [Key(subject), *(Key(subject, visit.label) for visit in visits)]
        at_first, *stated = (
            age if isinstance(age := self.get(k, "age"), int | float) else None for k in keys
        )
        return ages_at(visits, self.birth(subject), at_first, stated)

    def values(self, key: Key) -> dict[str, str]:
        """Those that were given for this very subject or session."""
        values = self.get(key, VALUES)
        return values if isinstance(values, dict) else {}

    def texts(self, subject: str, session: str | None = None) -> dict[str, str]:
        """The values that hold at a session, or without one for the subject, as text by name.

        A long table's values stay with their sessions, even while they are the same at each. So a subject's
        variable is found at any session, and becomes a session's with no value in the wrong place.
        """
        found = dict(self.values(Key(subject)))
        for label in self.labels.get(subject, ()):
            own = self.values(Key(subject, label))
            found |= {n: v for n, v in own.items() if n in self.variables and self.variables[n].of == SUBJECT}
        return found | self.values(Key(subject, session)) if session else found

    def value(self, name: str, subject: str, session: str | None = None) -> Typed | None:
        """A float, a text or a date, by the variable's kind. None where it is missing."""
        variable = self.variables[name]
        others = self.labels.get(subject, []) if variable.of == SUBJECT else []
        places = (self.values(Key(subject, label)) for label in (*filter(None, [session]), *others, None))
        return variable.kind.read(next((values[name] for values in places if name in values), None))

    def levels(self, name: str) -> set[str]:
        """Every value that a variable has, as text."""
        return {values[name] for values in map(self.values, self.facts) if name in values}

    def varying(self) -> set[str]:
        """The variables that differ between two sessions of some subject."""
        found = set[str]()
        for subject, labels in self.labels.items():
            shared, seen = self.values(Key(subject)), dict[str, str]()
            own = [self.values(Key(subject, label)) for label in labels]
            for values in own if any(own) else ():
                found.update(n for n, v in (shared | values).items() if seen.setdefault(n, v) != v)
        return found

    def borrowing(self, name: str) -> set[Key]:
        """The sessions that have a subject's variable only from another session."""
        found = set[Key]()
        for subject, labels in self.labels.items():
            keys = [Key(subject, label) for label in labels]
            lacking = [key for key in keys if name not in self.values(key)]
            if len(lacking) < len(keys) and name not in self.values(Key(subject)):
                found.update(lacking)
        return found

    def declare(self, variables: list[Variable]) -> None:
        """Once their values are in. A variable is the subject's until a table or the values say otherwise."""
        varying = self.varying() if variables else set()
        for variable in variables:
            self.declared[variable.name] = variable
            known = self.variables.setdefault(variable.name, variable)
            if variable.of == SESSION or variable.name in varying:
                self.variables[variable.name] = known._replace(of=SESSION)

    def rename(self, old: str, new: str) -> None:
        """A subject who has no recordings, before anything is stated of them."""
        self.renamed[new], self.labels[new] = old, self.labels.pop(old, [])
        for label in (None, *self.labels[new]):
            self.facts[Key(new, label)] = self.facts.pop(Key(old, label))

    def relabel(self, old: str, new: str) -> None:
        """Every session of a label that has no recordings, before anything is stated of them."""
        self.relabelled[old] = new
        for subject, labels in self.labels.items():
            if old in labels:
                labels[labels.index(old)] = new
                self.facts[Key(subject, new)] = self.facts.pop(Key(subject, old))

    def time(self, subject: str, label: str) -> SessionTime:
        key = Key(subject, label)
        date, offset = self.get(key, "date"), self.get(key, "offset_days")
        return SessionTime(
            subject,
            label,
            date if isinstance(date, datetime.date) else None,
            offset if isinstance(offset, int | float) else None,
            key in self.signed,
        )

    def schedule(self, order: Sequence[str] = ()) -> Schedule:
        times = (
            self.time(who, label)
            for who, labels in self.labels.items()
            if who not in self.withdrawn
            for label in labels
        )
        return Schedule(times, order or self.order, self.start_date)

    def add(self, key: Key, implied: bool = False) -> None:
        """States that a subject exists, or a session and with it its subject."""
        for each in dict.fromkeys([Key(key.subject), key]):
            if each not in self.facts:
                self.know(each, {})
                self.created.add(each)
            self.statements[each, EXISTS, implied] = Statement(each, EXISTS, None, implied)

    def state(self, key: Key, fact: str, value: Value, implied: bool = False) -> None:
        """A statement is kept even if it changes nothing, since the one that it repeats may be undone."""
        if value is None or value == "":
            return
        current, said = self.get(key, fact), self.statements.get((key, fact, implied))
        self.earlier.setdefault((key, fact), current)
        self.facts[key][fact] = updated(current, value, implied)
        value = updated(said.value if said else None, value, implied)
        self.statements[key, fact, implied] = Statement(key, fact, value, implied)

    def state_order(self, labels: Iterable[str], implied: bool = False) -> None:
        self.earlier.setdefault((Key(), ORDER), self.order or None)
        self.order = list(labels)
        self.statements[Key(), ORDER, implied] = Statement(Key(), ORDER, self.order, implied)
