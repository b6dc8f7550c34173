"""Subjects and sessions with their facts, and the statements that gave them those."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sigstudy.pen.metadata.ages import Birth
from sigstudy.pen.schedule import Schedule, SessionTime
from sigstudy.pen.variables import Variable

LONGEST_LABEL = 64  # of a subject or a session
LONGEST_DEVICE = 120
SESSION_FACTS = ("date", "offset_days", "device")
EXISTS = ""  # the name of the fact that there is such a subject or session
ORDER = "session_order"  # the one fact of the study itself

Value = datetime.date | float | str | list[str] | None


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
    same_year = isinstance(current, datetime.date) and current.year == value
    return current if same_year or (implied and current is not None) else value


class Roster:
    """It starts empty for files, or from a study. `statements` is what has been added since."""

    def __init__(self, start_date: datetime.date | None = None, order: Sequence[str] = ()) -> None:
        self.start_date, self.order = start_date, list(order)
        self.facts: dict[Key, dict[str, Value]] = {}
        self.labels: defaultdict[str, list[str]] = defaultdict(list)  # of each subject's sessions
        self.variables: dict[str, Variable] = {}  # by name
        self.signed: set[Key] = set()  # the sessions that hold a genuine recording
        self.withdrawn: set[str] = set()  # subjects whose dates settle nobody's order
        self.statements: dict[tuple[Key, str, bool], Statement] = {}
        self.created: set[Key] = set()
        self.earlier: dict[tuple[Key, str], Value] = {}  # what each stated fact was before

    def know(self, key: Key, facts: dict[str, Value]) -> None:
        """Adds a subject or session that was there before."""
        self.facts[key] = {name: value for name, value in facts.items() if value not in (None, "")}
        if key.subject and key.session:
            self.labels[key.subject].append(key.session)

    @property
    def subjects(self) -> list[str]:
        return [key.subject for key in self.facts if key.subject and not key.session]

    def get(self, key: Key, fact: str) -> Value:
        return self.order if fact == ORDER else self.facts.get(key, {}).get(fact)

    def birth(self, subject: str) -> Birth | None:
        birth = self.get(Key(subject), "birth")
        return birth if isinstance(birth, datetime.date | int) else None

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
