"""What an upload's subject and session tables do to the study.

`plan` edits a Roster, which the preview only describes and confirming saves.
"""

import datetime
from dataclasses import dataclass, field
from typing import Any

from sigstudy.pen import ReadError
from sigstudy.pen.dates import Order
from sigstudy.pen.headings import plain
from sigstudy.pen.identity import Identity
from sigstudy.pen.rows import Row, check_age
from sigstudy.pen.tables import AmbiguousDates, Table, read_tables
from sigstudy.pen.walking import natural_order, printable
from sigstudy.studies.timeline import DAYS_PER_YEAR
from sigstudy.uploads.models import LONGEST_LABEL, Status, Upload
from sigstudy.uploads.roster import Key, Roster

DAYS_PER_MONTH = DAYS_PER_YEAR / 12
_MOST_LISTED = 200


@dataclass
class Report:
    """Kept in `Upload.tables`. Long lists are cut short, beside their full counts."""

    question: str = ""  # about ambiguous dates
    rows: int = 0
    refused_count: int = 0
    refused: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)

    def refuse(self, error: ReadError) -> None:
        self.refused_count += 1
        if len(self.refused) < _MOST_LISTED:
            self.refused.append(printable(str(error)))


def _staged_tables(upload: Upload, order: Order, report: Report) -> list[Table]:
    tables = []
    for staged in upload.files.filter(status=Status.TABLE).order_by("pk").iterator(10):
        try:
            tables += read_tables(bytes(staged.data), staged.name, order)
        except AmbiguousDates as error:
            report.question = printable(str(error))
        except ReadError as error:
            report.refuse(error)
    return tables


def manifest_of(upload: Upload) -> dict[str, Identity]:
    tables = _staged_tables(upload, "day", Report())  # dates play no part in it
    return {file: identity for table in tables for file, identity in table.manifest.items()}


def plan(upload: Upload) -> tuple[Roster, Report]:
    """The study's subjects and sessions as they will be with this upload."""
    roster, report = Roster(upload), Report()
    sessions = (
        upload.readings.filter(status=Status.READY).values_list("subject", "session", "month").distinct()
    )
    for code, label, month in sorted(sessions, key=lambda each: natural_order(f"{each[0]}/{each[1]}")):
        roster.session(code, label)
        roster.fill((code, label), "offset_days", None if month is None else month * DAYS_PER_MONTH)
    rows = []
    for table in _staged_tables(upload, upload.corrections.get("date_order", ""), report):
        rows += [(table.name, row) for row in table.rows]
        report.ignored += [printable(heading[:60]) for heading in table.ignored[:20]]
        for error in table.refused:
            report.refuse(error)
    # An age needs its session's date, which may stand further down or in another table.
    for name, row in sorted(rows, key=lambda each: each[1].age is not None):
        try:
            _apply(row, roster)
            report.rows += 1
        except ValueError as error:
            report.refuse(ReadError(str(error), row.line, name))
    return roster, report


def _apply(row: Row, roster: Roster) -> None:
    """All of the row or, raising ValueError, none of it."""
    if row.file and row.subject not in roster.subjects:  # a manifest may list more than was uploaded
        return
    for text, longest in ((row.subject, LONGEST_LABEL), (row.session, LONGEST_LABEL), (row.device, 120)):
        if text and (len(text) > longest or not text.isprintable()):
            raise ValueError(f"“{text[:40]}” is not plain text of at most {longest} characters")
    codes = (
        [row.subject]
        if row.subject
        else [code for code in roster.subjects if row.session in roster.sessions[code]]
    )
    if not codes:
        raise ValueError("no subject has this session yet; add a subject column, or upload signatures first")
    values = {key: facts for code in codes for key, facts in _values(row, code, roster).items()}
    for key, facts in values.items():
        _check_overwrite(key, facts, roster)
    for key, facts in values.items():
        roster.record(key)
        for name, value in facts.items():
            roster.set(key, name, value)


def _values(row: Row, code: str, roster: Roster) -> dict[Key, dict[str, Any]]:
    known_date = roster.current((code, None), "birth_date")
    known_year = known_date.year if known_date else roster.current((code, None), "birth_year")
    year = row.birth_date.year if row.birth_date else row.birth_year
    if row.age is not None and not year:
        year = _birth_year(row, row.age, code, roster)
        year = known_year if known_year and abs(year - known_year) <= 1 else year
    others = [
        each.date for label, each in roster.sessions[code].items() if label != row.session or not row.date
    ]
    for date in [row.date, *(others if year else [])]:
        check_age(year or known_year, date)

    subject = _given(birth_date=row.birth_date, sex=row.sex, hand=row.hand)
    if year and year != known_year:
        subject |= {"birth_date": row.birth_date, "birth_year": None if row.birth_date else year}
    values: dict[Key, dict[str, Any]] = {(code, None): subject}
    if row.session:
        offset = None if row.month is None else row.month * DAYS_PER_MONTH
        values[code, row.session] = _given(date=row.date, offset_days=offset, device=row.device)
    return values


def _birth_year(row: Row, age: float, code: str, roster: Roster) -> int:
    """The year that gives this age, a birth year alone counting from 1 July."""
    dated = [each.date for label, each in roster.sessions[code].items() if row.session in (None, label)]
    day = row.date or min(filter(None, dated), default=None)
    if day is None and (start := roster.upload.study.start_date):
        offset = (
            row.month * DAYS_PER_MONTH if row.month else roster.current((code, row.session), "offset_days")
        )
        day = start + datetime.timedelta(offset or 0)
    if day is None:
        raise ValueError("an age needs a date: give session dates, or the study's start date in its settings")
    return day.year - int(age) - (day.month < 7)


def _check_overwrite(key: Key, facts: dict[str, Any], roster: Roster) -> None:
    if roster.upload.may_overwrite or key in roster.created:
        return
    for name, value in facts.items():
        if roster.current(key, name) not in (None, value):
            raise ValueError(f"it would change a {field_label(name)}, which only an admin may do")


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def field_label(name: str) -> str:
    return {"offset_days": "nominal offset in days"}.get(name, name.replace("_", " "))


def describe(roster: Roster) -> dict[str, Any]:
    """What saving the roster would do, for the preview."""
    new_codes = [code for code, label in roster.created if label is None]
    edits = [
        {
            "subject": code,
            "session": label,
            "field": field_label(name),
            "before": _shown(was),
            "after": _shown(now),
        }
        for (code, label), fields in roster.edits.items()
        for name, (was, now) in fields.items()
    ]
    edits.sort(key=lambda edit: not edit["before"])  # overwritten values first
    return {
        "new_subjects": len(new_codes),
        "new_sessions": len(roster.created) - len(new_codes),
        "edit_count": len(edits),
        "overwritten": sum(bool(edit["before"]) for edit in edits),
        "edits": edits[:_MOST_LISTED],
        "look_alikes": _look_alikes(set(new_codes), list(roster.subjects))[:20],
    }


def _shown(value: Any) -> str:
    return "" if value is None else f"{value:.0f}" if isinstance(value, float) else str(value)


def _look_alikes(new_codes: set[str], codes: list[str]) -> list[list[str]]:
    """Codes such as 7 and 007, or u1 and U01, that are probably one person."""
    groups: dict[str, list[str]] = {}
    for code in codes:
        groups.setdefault(plain(natural_order(code)), []).append(code)
    return [group for group in groups.values() if len(group) > 1 and new_codes.intersection(group)]
