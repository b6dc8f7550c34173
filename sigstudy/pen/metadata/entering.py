"""Entering files and side tables into a roster. Uploads and `load` both go through `enter`."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from sigstudy.pen.errors import ReadError
from sigstudy.pen.identity import Identity
from sigstudy.pen.metadata.ages import Birth, birth_year, is_possible, year_for_age
from sigstudy.pen.metadata.naming import look_alike_key
from sigstudy.pen.metadata.roster import LONGEST_DEVICE, LONGEST_LABEL, ORDER, Key, Roster, Value, updated
from sigstudy.pen.metadata.rows import Row
from sigstudy.pen.metadata.table_answers import TableAnswers
from sigstudy.pen.metadata.tables import Table
from sigstudy.pen.schedule import DAYS_PER_MONTH
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.pen.walking import natural_order

FIRST_SESSION = "1"
FACT_LABELS = {
    "birth": "birth date or year",
    "offset_days": "nominal offset in days",
    ORDER: "order of sessions",
}
_LARGEST_NUMBER = 10**9


class Filing(NamedTuple):
    """Where a file's name puts it. Empty where the name does not say."""

    subject: str = ""
    session: str = ""
    genuine: bool = True
    month: float | None = None
    number: int = 0
    note: str = ""  # why it has no subject, or a doubt
    task: str = SIGNATURE


@dataclass
class Entered:
    homes: dict[tuple[str, bool], str] = field(default_factory=dict)  # by subject and genuine; see `enter`
    rows: int = 0
    refused: list[ReadError] = field(default_factory=list)
    unordered: list[str] = field(default_factory=list)  # labels whose order someone has yet to state
    order_refused: str = ""  # why the stated order was not taken
    look_alikes: list[str] = field(default_factory=list)  # sentences on new names that may be slips
    notes: list[str] = field(default_factory=list)  # sentences on codes joined and columns left out
    questions: list[str] = field(default_factory=list)  # open ones, each with the option that answers it


def filing_of(identity: Identity, into: Sequence[str] | None = None) -> Filing:
    """`into` is a subject and a session that take the file whatever its name."""
    subject, session = (identity.subject or "").strip(), (identity.session or "").strip()
    number = min(identity.number or 0, _LARGEST_NUMBER)
    filing = Filing(genuine=identity.genuine is not False, number=number, task=identity.task or SIGNATURE)
    if into:
        doubt = f"Its name says that it is from {subject[:LONGEST_LABEL]}."
        return filing._replace(subject=into[0], session=into[1], note=doubt * (subject not in ("", into[0])))
    if max(len(subject), len(session)) > LONGEST_LABEL:
        note = f"A subject's code or a session's label has at most {LONGEST_LABEL} characters."
        return filing._replace(note=note)
    if identity.genuine is None:
        return filing._replace(note="Its name says neither genuine nor forgery where the pattern has {kind}.")
    return filing._replace(subject=subject, session=session, month=identity.month)


def enter(
    roster: Roster,
    filings: Iterable[Filing],
    tables: Iterable[Table],
    order: Sequence[str] = (),
    may_overwrite: bool = True,
    answers: TableAnswers | None = None,
) -> Entered:
    """Adds the sessions of these files, then the tables' rows, then the stated `order` of sessions.

    `homes` gives a session to files that name none: a forgery joins the subject's first, and a genuine
    signature gets one only if the subject has no other.
    """
    entered = Entered()
    named = sorted(
        {each._replace(number=0, note="", task=SIGNATURE) for each in filings if each.subject},
        key=lambda each: (
            not each.session,
            natural_order(f"{each.subject}/{each.session}"),
            not each.genuine,
        ),
    )
    for filing in named:
        if not filing.session and not roster.labels.get(filing.subject):
            entered.homes[filing.subject, filing.genuine] = FIRST_SESSION
        if label := filing.session or entered.homes.get((filing.subject, filing.genuine)):
            _file(roster, Key(filing.subject, label), filing)
    _enter_tables(roster, tables, may_overwrite, entered)

    subjects = {filing.subject for filing in named}
    entered.order_refused = _enter_order(roster, order, subjects, may_overwrite)
    entered.look_alikes = _look_alikes(roster)
    schedule = roster.schedule()
    for filing in named:
        if not filing.session and not filing.genuine:
            visits = schedule.visits(filing.subject)
            first = next((visit for visit in visits if visit.signed), visits[0])
            entered.homes[filing.subject, False] = first.label
            _file(roster, Key(filing.subject, first.label), filing)
    entered.unordered = schedule.unordered_labels(subjects)
    return entered


def _file(roster: Roster, key: Key, filing: Filing) -> None:
    roster.add(key, implied=True)
    roster.state(key, "offset_days", _days(filing.month), implied=True)
    if filing.genuine:
        roster.signed.add(key)


def _enter_order(roster: Roster, order: Sequence[str], subjects: set[str], may_overwrite: bool) -> str:
    refusal = ""
    if list(order) != [label for label in roster.order if label in order] and not (
        refusal := _fault_in_order(roster, order, may_overwrite)
    ):
        roster.state_order(order)
    if any(label in roster.order for subject in subjects for label in roster.labels.get(subject, ())):
        roster.state_order(roster.order, implied=True)  # these files rely on it, whoever stated it first
    return refusal


def _fault_in_order(roster: Roster, order: Sequence[str], may_overwrite: bool) -> str:
    used = set(chain.from_iterable(roster.labels.values()))  # any other is a slip, or is yet to come
    known = [label for label in roster.order if label in used or label in order]
    if missing := [label for label in known if label not in order]:
        return f"The order of sessions must also place {', '.join(missing)}."
    if not may_overwrite and known != [label for label in order if label in known]:
        return f"Only an admin may change the known order of sessions: {', '.join(known)}."
    unused = [label for label in order if label not in used and label not in known]
    if unused and roster.schedule(order).unsettled():
        return f"No session has the label {' or '.join(unused)}, so that order was not taken."
    return ""


def _look_alikes(roster: Roster) -> list[str]:
    """New codes and labels that resemble others. Labels that a stated order tells apart are meant."""
    earlier = [key for key in roster.facts if key not in roster.created]
    codes = _alike(roster.subjects, {key.subject for key in earlier})
    labels = _alike(
        chain.from_iterable(roster.labels.values()), {*roster.order, *(key.session for key in earlier)}
    )
    return [
        *(f"{names} look like one person, but are separate subjects." for names in codes),
        *(f"{names} look like one session, but are separate sessions." for names in labels),
    ][:20]


def _alike(names: Iterable[str], accepted: set[str | None]) -> list[str]:
    groups = defaultdict[str, list[str]](list)
    for name in dict.fromkeys(names):
        groups[look_alike_key(name)].append(name)
    return [" and ".join(group) for group in groups.values() if len(group) > 1 and set(group) - accepted]


def _enter_tables(roster: Roster, tables: Iterable[Table], may_overwrite: bool, entered: Entered) -> None:
    rows = []
    for table in tables:
        rows += [(table.name, row) for row in table.rows]
        entered.refused += table.refused
    # An age needs its session's date, which may stand further down or in another table.
    for name, row in sorted(rows, key=lambda each: each[1].age is not None):
        try:
            _enter_row(roster, row, may_overwrite)
            entered.rows += 1
        except ValueError as error:
            entered.refused.append(ReadError(str(error), row.line, name))


def _enter_row(roster: Roster, row: Row, may_overwrite: bool) -> None:
    """All of the row or, raising ValueError, none of it. No message quotes a value that the study holds."""
    if row.file and Key(row.subject) not in roster.facts:  # a manifest may list more than was uploaded
        return
    texts = (row.subject, LONGEST_LABEL), (row.session, LONGEST_LABEL), (row.device, LONGEST_DEVICE)
    for text, longest in texts:
        if text and (len(text) > longest or not text.isprintable()):
            raise ValueError(f"“{text[:40]}” is not plain text of at most {longest} characters")
    codes = [row.subject] if row.subject else [c for c, own in roster.labels.items() if row.session in own]
    if not codes:
        raise ValueError("no subject has this session yet; add a subject column, or upload signatures first")
    said = {key: facts for code in codes for key, facts in _facts(roster, row, code).items()}
    if not may_overwrite:
        _refuse_overwriting(roster, row, said)
    for key, facts in said.items():
        # A schedule or a manifest describes what files bring, and keeps nobody once those are gone.
        if row.subject and not row.file:
            roster.add(key)
        for name, value in facts.items() if key in roster.facts else ():
            roster.state(
                key, name, value, implied=_only_confirms(roster, row, key, name, value, may_overwrite)
            )


def _facts(roster: Roster, row: Row, code: str) -> dict[Key, dict[str, Value]]:
    known = roster.birth(code)
    birth: Birth | None = row.birth_date or row.birth_year
    if row.age is not None and not birth:
        birth = _year_from_age(roster, row, row.age, code)
    others = [
        label for label in roster.labels.get(code, ()) if birth and (label != row.session or not row.date)
    ]
    for day in [row.date, *(roster.time(code, label).date for label in others)]:
        if not is_possible(birth or known, day):
            raise ValueError(f"the subject would be too young or too old to sign at the session of {day}")
    facts: dict[Key, dict[str, Value]] = {Key(code): {"birth": birth, "sex": row.sex, "hand": row.hand}}
    if row.session:
        facts[Key(code, row.session)] = {
            "date": row.date,
            "offset_days": _days(row.month),
            "device": row.device,
        }
    return facts


def _year_from_age(roster: Roster, row: Row, age: float, code: str) -> int:
    times = [
        roster.time(code, label) for label in roster.labels.get(code, ()) if row.session in (None, label)
    ]
    day = row.date or min((each.date for each in times if each.date), default=None)
    if day is None and roster.start_date:
        offset = _days(row.month) or (times[0].offset_days if row.session and times else None)
        day = roster.start_date + datetime.timedelta(offset or 0)
    if day is None:
        raise ValueError("an age needs a date: give session dates, or the study's start date in its settings")
    return year_for_age(age, day)


def _only_confirms(roster: Roster, row: Row, key: Key, name: str, value: Value, may_overwrite: bool) -> bool:
    """Whether it is a birth so close to the known one that it neither replaces that nor is refused."""
    known = roster.birth(key.subject or "")
    if name != "birth" or known is None:
        return False
    if isinstance(value, datetime.date) and isinstance(known, datetime.date):
        # To refuse every day of the month but the right one would give that one away.
        return (
            not may_overwrite and key not in roster.created and value.replace(day=1) == known.replace(day=1)
        )
    from_age = not (row.birth_date or row.birth_year)  # which gives the year only to within one
    return from_age and isinstance(value, int) and abs(value - birth_year(known)) <= 1


def _refuse_overwriting(roster: Roster, row: Row, said: dict[Key, dict[str, Value]]) -> None:
    for key, facts in said.items():
        for name, value in facts.items():
            current = roster.get(key, name)
            if (
                key in roster.created
                or None in (current, value)
                or _only_confirms(roster, row, key, name, value, may_overwrite=False)
            ):
                continue
            # Neither a year beside a date within it, nor the reverse, is a change.
            if updated(current, value, False) != current and updated(value, current, False) != value:
                raise ValueError(
                    f"it would change a {FACT_LABELS.get(name, name)}, which only an admin may do"
                )


def _days(month: float | None) -> float | None:
    return None if month is None else month * DAYS_PER_MONTH
