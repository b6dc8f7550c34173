"""Entering files and side tables into a roster. Uploads and `load` both go through `enter`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from sigstudy.pen.errors import first_few
from sigstudy.pen.identity import Identity
from sigstudy.pen.metadata.codes import join_codes
from sigstudy.pen.metadata.entered import Entered
from sigstudy.pen.metadata.entering_rows import enter_tables
from sigstudy.pen.metadata.joining_sessions import relabel_waiting, with_known_sessions
from sigstudy.pen.metadata.naming import look_alike_key
from sigstudy.pen.metadata.roster import LONGEST_LABEL, Key, Roster
from sigstudy.pen.metadata.session_labels import session_key
from sigstudy.pen.metadata.stated import enter_stated
from sigstudy.pen.metadata.table_answers import TableAnswers
from sigstudy.pen.metadata.tables import Table
from sigstudy.pen.schedule import days_in
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.pen.text import tidy_text
from sigstudy.pen.walking import natural_order

FIRST_SESSION = "1"
_LARGEST_NUMBER = 10**9


class Filing(NamedTuple):
    """Where a file's name puts it. Empty where the name does not say."""

    subject: str = ""
    session: str = ""
    genuine: bool = True
    month: float | None = None
    number: int = 0
    note: str = ""  # why it has no subject or kind, or a doubt
    task: str = SIGNATURE
    kind_unclear: bool = False
    stated: tuple[tuple[str, str], ...] = ()  # see `Recording`


class Told(NamedTuple):
    """What holds for every file, whatever its name."""

    into: Sequence[str] | None = None  # a subject and a session
    task: str = ""
    kind: str = ""  # "genuine" or "forgery"


def filing_of(identity: Identity, told: Told, stated: Mapping[str, str]) -> Filing:
    subject, session = tidy_text(identity.subject or ""), tidy_text(identity.session or "")
    genuine = told.kind == "genuine" if told.kind else identity.genuine
    filing = Filing(
        genuine=genuine is not False,
        number=min(identity.number or 0, _LARGEST_NUMBER),
        note=identity.doubt * (genuine is None or not (subject or told.into)),
        task=told.task or identity.task or SIGNATURE,
        kind_unclear=genuine is None,
        stated=tuple(sorted(stated.items())),
    )
    if into := told.into:
        doubt = f"Its name says that it is from {subject[:LONGEST_LABEL]}." * (subject not in ("", into[0]))
        return filing._replace(subject=into[0], session=into[1], note=filing.note or doubt)
    if max(len(subject), len(session)) > LONGEST_LABEL:
        note = f"A subject's code or a session's label has at most {LONGEST_LABEL} characters."
        return filing._replace(note=note)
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
    entered, answers, tables = Entered(), answers or TableAnswers(), list(tables)
    named = sorted(
        {
            each._replace(number=0, note="", task=SIGNATURE)
            for each in filings
            if each.subject and not each.kind_unclear
        },
        key=lambda each: (
            not each.session,
            natural_order(f"{each.subject}/{each.session}"),
            not each.genuine,
        ),
    )
    joined = join_codes(roster, {each.subject for each in named}, tables, answers.same, entered)
    held_back = {*entered.withdrawn, *entered.undecided}
    named = [each for each in named if each.subject not in held_back]
    meant = {*roster.order, *order}  # a stated order tells labels apart
    relabel_waiting(roster, {Key(f.subject, f.session) for f in named}, meant, answers.sessions, entered)
    for filing in named:
        if not filing.session and not roster.labels.get(filing.subject):
            entered.homes[filing.subject, filing.genuine] = FIRST_SESSION
        if label := filing.session or entered.homes.get((filing.subject, filing.genuine)):
            _file(roster, Key(filing.subject, label), filing)
    _ask_for_code_columns(tables, entered)
    tables = [_with_subjects(each, joined) for each in tables]
    tables = with_known_sessions(roster, tables, meant, answers.sessions, entered)
    enter_tables(roster, tables, may_overwrite, answers, entered)
    telling = (
        (f, f.session or entered.homes.get((f.subject, True))) for f in named if f.stated and f.genuine
    )
    enter_stated(roster, [(Key(f.subject, at), dict(f.stated)) for f, at in telling if at], entered)

    subjects = {filing.subject for filing in named}
    listed = dict.fromkeys(row.subject for table in tables for row in table.rows if row.subject)
    recorded = subjects | roster.recorded
    if subjects and (idle := [c for c in listed if c not in recorded and Key(c) in roster.facts]):
        entered.warnings[
            f"The tables name subjects who have no recordings ({len(idle):,}): {first_few(idle)}."
        ] = ""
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


def _ask_for_code_columns(tables: list[Table], entered: Entered) -> None:
    for table in [each for each in tables if each.code_columns]:
        quoted = " or ".join(f"“{heading[:40]}”" for heading in table.code_columns)
        question = (
            f"Which column of {table.name} holds the subjects' codes: {quoted}?"
            if len(table.code_columns) > 1
            else f"Does {quoted} in {table.name} hold the subjects' codes? It may be names, "
            "which everyone in the study would see. If it is, add a column of codes."
        )
        entered.asked[question] = "Name the column with --codes (in Python, codes=[…])."
        entered.code_columns += [each for each in table.code_columns if each not in entered.code_columns]


def _with_subjects(table: Table, joined: dict[str, str]) -> Table:
    """Rows wait while it is an open question whose they are."""
    rows = [replace(r, subject=joined[r.subject]) if r.subject in joined else r for r in table.rows]
    return replace(table, rows=[row for row in rows if row.subject != ""])


def _file(roster: Roster, key: Key, filing: Filing) -> None:
    roster.add(key, implied=True)
    roster.state(key, "offset_days", days_in(filing.month), implied=True)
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
    codes = _alike(roster.subjects, {key.subject for key in earlier}, look_alike_key)
    labels = _alike(
        chain.from_iterable(roster.labels.values()),
        {*roster.order, *(key.session for key in earlier)},
        session_key,
    )
    return [
        *(f"{names} look like one person, but are separate subjects." for names in codes),
        *(f"{names} look like one session, but are separate sessions." for names in labels),
    ][:20]


def _alike(names: Iterable[str], accepted: set[str | None], key: Callable[[str], str]) -> list[str]:
    groups = defaultdict[str, list[str]](list)
    for name in dict.fromkeys(names):
        groups[key(name)].append(name)
    return [" and ".join(group) for group in groups.values() if len(group) > 1 and set(group) - accepted]
