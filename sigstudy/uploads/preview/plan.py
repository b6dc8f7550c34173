"""What an upload would do to the study. The preview describes this plan, and confirming saves it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TypedDict

from django.db.models import QuerySet

from sigstudy.pen import ReadError
from sigstudy.pen.identity import Identity
from sigstudy.pen.metadata.code_column import CodeHints
from sigstudy.pen.metadata.dates import Order
from sigstudy.pen.metadata.entered import ColumnReport, Entered, Match
from sigstudy.pen.metadata.entering import Filing, enter
from sigstudy.pen.metadata.roster import FACT_LABELS, VALUES, Key, Roster, Value
from sigstudy.pen.metadata.table_answers import TableAnswers
from sigstudy.pen.metadata.tables import AmbiguousDates, Table, manifest_in, read_each
from sigstudy.pen.walking import printable
from sigstudy.studies.models import Subject
from sigstudy.studies.roster import roster_of
from sigstudy.uploads.facts import aliases_of, recorded_labels
from sigstudy.uploads.joining import recorded_subjects
from sigstudy.uploads.models import Status, Upload
from sigstudy.uploads.preview.corrections import follow_renames
from sigstudy.uploads.preview.readings import count_namesakes, give_sessions, settle
from sigstudy.uploads.preview.tasks import task_questions
from sigstudy.uploads.preview.writers import writer_questions

UNDECIDED = "its subject may be one whom a table has named"
_MOST_LISTED = 200
_Change = tuple[Key, str, Value, Value]  # whose, what, before and after


class Edit(TypedDict):
    subject: str
    session: str | None
    fact: str
    before: str
    after: str


class Report(TypedDict):
    """Kept in `Upload.tables`. It quotes the tables, so only the sender and admins may see it."""

    question: str  # about ambiguous dates
    questions: list[str]  # any other open ones, as a command would put them
    unordered: list[str]  # labels of sessions whose order is asked for
    order_refused: str
    rows: int
    refused_count: int
    refused: list[str]  # the first of them, as with `edits`
    ignored: list[str]
    new_subjects: int
    new_sessions: int
    edit_count: int
    overwritten: int
    edits: list[Edit]
    look_alikes: list[str]
    notes: list[str]  # for a command, which can't show `columns` and `matches`
    remarks: list[str]
    warnings: list[str]
    decodings: list[str]  # until it is confirmed
    read_as: list[str]  # for each table, which column has which fixed meaning
    code_columns: list[str]  # headings to choose from
    open_sessions: list[tuple[str, list[str]]]  # a table's label, and the sessions that it may mean
    asked: list[str]  # the tables' share of `questions`, without the options that answer them
    columns: list[ColumnReport]  # until it is confirmed, as with `matches`
    matches: list[Match]


def take_stock(upload: Upload, subjects: QuerySet[Subject] | None = None) -> Roster:
    """Plans the upload against the study as it now stands, or those `subjects` of it. Needs the lock."""
    study = upload.study
    settle(upload)
    roster = roster_of(study, study.subjects.all() if subjects is None else subjects)
    roster.withdrawn = set(study.subjects.exclude(withdrawn_at=None).values_list("code", flat=True))
    roster.recorded = recorded_subjects(study) if subjects is None else set(roster.subjects)
    roster.recorded_labels, roster.aliases = recorded_labels(study), aliases_of(study)
    ready = upload.readings.filter(status=Status.READY)
    order = upload.corrections.get("order", ())
    places = ready.values_list("subject", "session", "genuine", "month", "stated").distinct()
    filings = [Filing(*row[:4], stated=tuple((a, b) for a, b in row[4])) for row in places]
    hints = CodeHints({*roster.subjects, *(each.subject for each in filings)}, answers_of(upload).codes)
    tables, errors = _staged_tables(upload, upload.corrections.get("date_order", ""), hints)
    entered = enter(roster, filings, tables, order, upload.may_overwrite, answers_of(upload))
    _hold_back(upload, entered)
    give_sessions(upload, entered.homes)
    if subjects is None and (namesakes := count_namesakes(upload)):
        warning = (
            f"New recordings whose session already has one of their number: {namesakes:,}. "
            "If they are another collection's, its writers need codes of their own."
        )
        entered.warnings[warning] = ""

    refused = [error for error in errors if not isinstance(error, AmbiguousDates)] + entered.refused
    dates = next((str(error) for error in errors if isinstance(error, AmbiguousDates)), entered.date_question)
    asked = {text: remedy for text, remedy in entered.asked.items() if text != entered.date_question}
    filled, overwritten = _edits(roster, {} if upload.may_overwrite else entered.as_sent)
    new_codes = {key.subject for key in roster.created if not key.session}
    confirmed = upload.state == Upload.State.IMPORTING
    report = Report(
        question=printable(dates),
        questions=[
            *(f"{text} {remedy}" for text, remedy in asked.items()),
            *task_questions(upload),
            *writer_questions(upload),
        ],
        unordered=entered.unordered,
        order_refused=entered.order_refused,
        rows=entered.rows,
        refused_count=len(refused),
        refused=[printable(str(error)) for error in refused[:_MOST_LISTED]],
        ignored=[printable(heading[:60]) for table in tables for heading in table.ignored[:20]],
        new_subjects=len(new_codes),
        new_sessions=len(roster.created) - len(new_codes),
        edit_count=len(filled) + len(overwritten),
        overwritten=len(overwritten),
        edits=[_described(*each) for each in islice(chain(overwritten, filled), _MOST_LISTED)],
        look_alikes=entered.look_alikes,
        notes=[printable(note) for note in entered.notes[:_MOST_LISTED] if upload.skips_preview],
        remarks=[printable(remark) for remark in entered.remarks[:_MOST_LISTED]],
        warnings=[printable(warning) for warning in islice(entered.warnings, _MOST_LISTED)],
        decodings=[] if confirmed else [printable(text) for text in entered.decodings[:20]],
        read_as=[
            printable(_read_as(table)) for table in tables[:_MOST_LISTED] if table.read_as and not confirmed
        ],
        code_columns=[] if confirmed else [printable(heading) for heading in entered.code_columns],
        open_sessions=[] if confirmed else [(printable(a), b) for a, b in entered.open_sessions.items()],
        asked=[printable(text) for text in asked],
        columns=[] if confirmed else entered.columns,
        matches=[] if confirmed else entered.matches,
    )
    upload.set(tables=report, revision=study.revision)
    return roster


def answers_of(upload: Upload) -> TableAnswers:
    return TableAnswers(**upload.corrections.get("tables", {}))


def _hold_back(upload: Upload, entered: Entered) -> None:
    ready = upload.readings.filter(status=Status.READY)
    for code, subject in entered.withdrawn.items():
        ready.filter(subject=code).update(
            status=Status.WITHDRAWN, note=f"Consent was withdrawn by {subject}."
        )
    if upload.skips_preview:  # once added under a code of their own, they could no longer be joined
        ready.filter(subject__in=entered.undecided).update(status=Status.UNASSIGNED, note=UNDECIDED)


def manifest_of(upload: Upload) -> dict[str, Identity]:
    return manifest_in(_table_files(upload), (answers := answers_of(upload)).codes, answers.encoding)


def _staged_tables(upload: Upload, order: Order, hints: CodeHints) -> tuple[list[Table], list[ReadError]]:
    tables, errors = read_each(_table_files(upload), order, hints, answers_of(upload).encoding)
    for table in tables:
        names = (follow_renames(upload, row.subject, row.session) for row in table.rows)
        table.rows = [
            replace(row, subject=subject, session=session)
            for row, (subject, session) in zip(table.rows, names, strict=True)
        ]
    return tables, errors


def _table_files(upload: Upload) -> Iterator[tuple[str, bytes]]:
    staged = upload.files.filter(status=Status.TABLE).order_by("pk").values_list("name", "data")
    return ((name, bytes(data)) for name, data in staged.iterator(10))


def _read_as(table: Table) -> str:
    pairs = (f"“{heading[:60]}” as {meaning.replace('_', ' ')}" for meaning, heading in table.read_as.items())
    return f"{table.name}: {', '.join(pairs)}"


def _edits(roster: Roster, spelt: dict[tuple[str, str], str]) -> tuple[list[_Change], list[_Change]]:
    """The gaps that are filled, and the values that are overwritten. Levels are given as `spelt`."""
    changes: list[_Change] = []
    for (key, name), was in roster.earlier.items():
        if name == VALUES:
            earlier = was if isinstance(was, dict) else {}
            now = roster.values(key).items()
            changes += [
                (key, n, earlier.get(n), spelt.get((n, text), text))
                for n, text in now
                if earlier.get(n) != text
            ]
        elif (value := roster.get(key, name)) != was:
            changes.append((key, FACT_LABELS.get(name, name), was, value))
    return [each for each in changes if each[2] is None], [each for each in changes if each[2] is not None]


def _described(key: Key, fact: str, before: Value, after: Value) -> Edit:
    return Edit(
        subject=key.subject or "All",
        session=key.session,
        fact=fact,
        before=_shown(before),
        after=_shown(after),
    )


def _shown(value: Value) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return "" if value is None else f"{round(value, 1):g}" if isinstance(value, float) else str(value)
