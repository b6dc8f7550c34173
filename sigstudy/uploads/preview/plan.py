"""What an upload would do to the study. The preview describes this plan, and confirming saves it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

from django.db.models import QuerySet

from sigstudy.pen import ReadError
from sigstudy.pen.identity import Identity
from sigstudy.pen.metadata.dates import Order
from sigstudy.pen.metadata.entering import FACT_LABELS, Filing, enter
from sigstudy.pen.metadata.roster import Roster, Value
from sigstudy.pen.metadata.tables import AmbiguousDates, Table, manifest_in, read_each
from sigstudy.pen.walking import printable
from sigstudy.studies.models import Subject
from sigstudy.studies.roster import roster_of
from sigstudy.uploads.models import Status, Upload
from sigstudy.uploads.preview.corrections import follow_renames
from sigstudy.uploads.preview.readings import give_sessions, settle
from sigstudy.uploads.preview.tasks import task_questions

_MOST_LISTED = 200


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


def take_stock(upload: Upload, subjects: QuerySet[Subject] | None = None) -> Roster:
    """Plans the upload against the study as it now stands, or those `subjects` of it. Needs the lock."""
    study = upload.study
    settle(upload)
    roster = roster_of(study, study.subjects.all() if subjects is None else subjects)
    roster.withdrawn = set(study.subjects.exclude(withdrawn_at=None).values_list("code", flat=True))
    tables, errors = _staged_tables(upload, upload.corrections.get("date_order", ""))
    ready = upload.readings.filter(status=Status.READY).values_list("subject", "session", "genuine", "month")
    order = upload.corrections.get("order", ())
    entered = enter(roster, (Filing(*row) for row in ready.distinct()), tables, order, upload.may_overwrite)
    give_sessions(upload, entered.homes)

    refused = [error for error in errors if not isinstance(error, AmbiguousDates)] + entered.refused
    edits, new_codes = _edits(roster), {key.subject for key in roster.created if not key.session}
    report = Report(
        question=next((printable(str(error)) for error in errors if isinstance(error, AmbiguousDates)), ""),
        questions=[*entered.questions, *task_questions(upload)],
        unordered=entered.unordered,
        order_refused=entered.order_refused,
        rows=entered.rows,
        refused_count=len(refused),
        refused=[printable(str(error)) for error in refused[:_MOST_LISTED]],
        ignored=[printable(heading[:60]) for table in tables for heading in table.ignored[:20]],
        new_subjects=len(new_codes),
        new_sessions=len(roster.created) - len(new_codes),
        edit_count=len(edits),
        overwritten=sum(bool(edit["before"]) for edit in edits),
        edits=edits[:_MOST_LISTED],
        look_alikes=entered.look_alikes,
    )
    upload.set(tables=report, revision=study.revision)
    return roster


def manifest_of(upload: Upload) -> dict[str, Identity]:
    return manifest_in(_table_files(upload))


def _staged_tables(upload: Upload, order: Order) -> tuple[list[Table], list[ReadError]]:
    tables, errors = read_each(_table_files(upload), order)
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


def _edits(roster: Roster) -> list[Edit]:
    """Overwritten values first."""
    edits = [
        Edit(
            subject=key.subject or "All",
            session=key.session,
            fact=FACT_LABELS.get(name, name),
            before=_shown(was),
            after=_shown(now),
        )
        for (key, name), was in roster.earlier.items()
        if (now := roster.get(key, name)) != was
    ]
    return sorted(edits, key=lambda edit: not edit["before"])


def _shown(value: Value) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return "" if value is None else f"{value:.0f}" if isinstance(value, float) else str(value)
