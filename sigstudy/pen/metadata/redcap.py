"""What is particular to REDCap's exports, raw or with labels."""

import re
from collections.abc import Iterable

_ARM = re.compile(r"_arm_[0-9]+[a-z]?$| \(Arm [0-9]+:.*\)$")
_BOOKKEEPING = re.compile(r"redcap_survey_identifier|Survey (?:Identifier|Timestamp)|\w+_timestamp")
_FORM_STATUS = re.compile(r"\w+_complete|Complete\?")
_CHECKBOX = re.compile(r"___\w+$|\(choice=.*\)$")
_STATUSES = {"0", "1", "2", "Incomplete", "Unverified", "Complete"}


def event_label(event: str) -> str:
    """`visit_1_arm_1` and `Visit 1 (Arm 1: Controls)` without their arm."""
    return _ARM.sub("", event)


def is_bookkeeping(heading: str, cells: Iterable[str]) -> bool:
    return bool(
        _BOOKKEEPING.fullmatch(heading) or (_FORM_STATUS.fullmatch(heading) and {*cells} <= _STATUSES)
    )


def is_checkbox(heading: str) -> bool:
    return bool(_CHECKBOX.search(heading))


def name_subjects_and_sessions(rows: list[dict[str, str]]) -> None:
    """Gives rows, as cells by meaning, the subject and session that their record and event stand for."""
    # A field with the study's own code is filled in on one of the record's rows only.
    codes = {row["record"]: row["subject"] for row in rows if "record" in row and "subject" in row}
    # Without events, a repeating form that has a visit's date is the visit.
    dated = {row.get("instrument") for row in rows if "instance" in row and "date" in row}
    numbered = len(dated) == 1 and not any("event" in row or "session" in row for row in rows)
    for row in rows:
        if "record" in row and (row["record"] in codes or not codes):
            row.setdefault("subject", codes.get(row["record"], row["record"]))
        if "event" in row:
            row.setdefault("session", event_label(row["event"]))
        elif numbered and "instance" in row and row.get("instrument") in dated:
            row["session"] = row["instance"]
