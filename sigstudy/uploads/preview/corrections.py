"""Reading a file with what its uploader has corrected, and with what the study has changed meanwhile."""

import hashlib
from dataclasses import dataclass, replace
from typing import TypeVar

from sigstudy.pen import Columns, ReadError, ReadOptions, Signature, read_bytes
from sigstudy.pen.errors import UnknownColumns
from sigstudy.pen.mapping import headings_key
from sigstudy.studies.changes import save_setting
from sigstudy.studies.models import Study
from sigstudy.uploads.models import EVERY_VARIETY, ColumnMapping, Reading, StagedFile, Upload

UNRECOGNISED = "unrecognised"
TABLE_PREFIX = "columns-"

Name = TypeVar("Name", str, str | None)


@dataclass(frozen=True)
class Outcome:
    variety: str
    options: ReadOptions
    signature: Signature | None = None
    error: ReadError | None = None
    rate_told: bool = False


def known_columns(upload: Upload) -> dict[str, ColumnMapping]:
    return upload.study.settings.get("columns", {}) | upload.corrections.get("columns", {})


def remember_columns(upload: Upload) -> None:
    if told := upload.corrections.get("columns"):
        taught = {variety: mapping | {"upload": upload.pk} for variety, mapping in told.items()}
        save_setting(upload.study, "columns", known_columns(upload) | taught)


def forget_columns(study: Study, *, variety: str = "", added_by: Upload | None = None) -> None:
    """Under the study's lock."""
    known = study.settings.get("columns", {})
    kept = {
        name: mapping
        for name, mapping in known.items()
        if name != variety and not (added_by and mapping.get("upload") == added_by.pk)
    }
    if kept != known:
        save_setting(study, "columns", kept)


def note_rename(study: Study, subject: str, session: str | None, new_name: str) -> None:
    """So that uploads on their way don't bring the old name back. Without `session`, it is the subject's."""
    waiting = study.uploads.filter(state__in=[*Upload.UNCONFIRMED, Upload.State.IMPORTING])
    for upload in waiting:
        upload.corrections.setdefault("renames", []).append((subject, session, new_name))
        upload.set(corrections=upload.corrections)
    theirs = Reading.objects.filter(upload__in=waiting, subject=subject)
    if session is None:
        theirs.update(subject=new_name)
    else:
        theirs.filter(session=session).update(session=new_name)


def follow_renames(upload: Upload, subject: Name, session: Name) -> tuple[Name, Name]:
    for old_subject, old_session, new_name in upload.corrections.get("renames", ()):
        if subject == old_subject and old_session is None:
            subject = new_name
        elif (subject, session) == (old_subject, old_session):
            session = new_name
    return subject, session


def read_corrected(upload: Upload, staged: StagedFile) -> Outcome:
    data, name = bytes(staged.data), staged.name
    varieties = upload.corrections.get("varieties", {})
    plain = _attempt(data, name, ReadOptions(neighbours=staged.neighbours))
    told = varieties.get(plain.variety, varieties.get(EVERY_VARIETY, {}))
    options = replace(ReadOptions(**told), neighbours=staged.neighbours)
    if isinstance(plain.error, UnknownColumns) and (mapped := known_columns(upload).get(plain.variety)):
        options = replace(options, columns={headings_key(plain.error.headings): Columns(**mapped["columns"])})
    elif plain.variety == "table":  # mapped before its headings were known
        options = replace(options, columns=by_headings(known_columns(upload)))
    if options == plain.options:
        return plain
    corrected = _attempt(data, name, options)
    had_clock = plain.signature is not None and not plain.signature.recording.rate_assumed
    rate_told = bool(options.rate_hz) and (options.replace_clock or not had_clock)
    return replace(corrected, variety=plain.variety, rate_told=rate_told)


def by_headings(mappings: dict[str, ColumnMapping]) -> dict[str, Columns]:
    """As `ReadOptions.columns` has them."""
    return {headings_key(tuple(each["headings"])): Columns(**each["columns"]) for each in mappings.values()}


def _attempt(data: bytes, name: str, options: ReadOptions) -> Outcome:
    try:
        signature = read_bytes(data, name, options)
    except UnknownColumns as error:
        key = hashlib.sha256(headings_key(error.headings).encode()).hexdigest()[:16]
        return Outcome(TABLE_PREFIX + key, options, error=error)
    except ReadError as error:
        return Outcome(UNRECOGNISED, options, error=error)
    return Outcome(signature.recording.layout, options, signature)
