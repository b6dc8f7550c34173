"""Clearing a removed subject out of uploads: titles, unread files, refused rows and staged data."""

import re

from django.db.models import Q, QuerySet

from sigstudy.cores import in_batches
from sigstudy.pen.metadata.code_column import CodeHints
from sigstudy.pen.metadata.dates import ORDERS
from sigstudy.pen.metadata.tables import read_each
from sigstudy.studies.removal import Cause, Removal
from sigstudy.studies.signatures import IDS_PER_QUERY
from sigstudy.uploads.flags import refresh_flags, subjects_concerned
from sigstudy.uploads.models import Origin, Reading, StagedFile, Status, Upload
from sigstudy.uploads.states import discard

_REASON = (
    "It was discarded because a subject was erased whose data it might have held. Upload the rest again."
)
_SETTLED = (Upload.State.DONE, Upload.State.UNDONE, Upload.State.DISCARDED)
_QUOTING = (
    *("refused", "questions", "edits", "look_alikes", "notes", "remarks", "asked", "columns", "matches"),
    *("warnings", "read_as", "code_columns", "open_sessions"),
)
_NO_QUOTES = {"question": "", **{part: list[str]() for part in _QUOTING}}  # parts of a `Report`


def forget_subjects(removal: Removal) -> None:
    """After an undo or a move, uploads that are still on their way stay: they may be the corrected ones."""
    codes = [code for subject in removal.subjects for code in (subject.code, *subject.former_codes)]
    if not codes:
        return
    uploads, mention = removal.study.uploads, _mention(codes, removal.cause)
    uploads.filter(state=Upload.State.PREVIEW).update(revision=None, tables={})
    if removal.cause == Cause.ERASURE:
        _erase(removal, codes)
        _forget_names(removal, uploads.all(), codes, mention)
    else:
        _forget_names(removal, uploads.filter(state__in=_SETTLED), codes, mention)
    for upload in uploads.exclude(tables={}):
        # A refused row can quote a birth date without naming its subject.
        if any(upload.tables.get(part) for part in _NO_QUOTES):
            upload.set(tables=upload.tables | _NO_QUOTES)
    for upload in uploads.filter(corrections__has_key="tables"):
        answers = upload.corrections["tables"]
        same = {
            code: to for code, to in answers.get("same", {}).items() if code not in codes and to not in codes
        }
        if same != answers.get("same", {}):
            upload.set(corrections=upload.corrections | {"tables": answers | {"same": same}})
    for upload in uploads.filter(corrections__has_key="renames"):
        renames = upload.corrections["renames"]
        kept = [each for each in renames if each[0] not in codes]
        if kept != renames and (removal.cause == Cause.ERASURE or not _may_bring(upload, codes, mention)):
            upload.set(corrections=upload.corrections | {"renames": kept})


def _mention(codes: list[str], cause: Cause) -> re.Pattern[str]:
    """An erasure would rather forget too much. Otherwise P1 is not found in P10, nor 1 in 2021."""
    any_code = "|".join(map(re.escape, codes))
    in_a_number = r"(?<=[0-9])[0-9]"
    whole = f"(?!{in_a_number})(?:{any_code})(?!{in_a_number})"
    return re.compile(any_code if cause == Cause.ERASURE else whole, re.IGNORECASE)


def _of_successors(removal: Removal, codes: list[str]) -> Q:
    """Readings that follow renames, under a former code that is someone else's now."""
    others = removal.study.subjects.exclude(pk__in=removal.subjects).filter(code__in=codes)
    return Q(subject__in=list(others.values_list("code", flat=True))) & ~Q(upload__state__in=_SETTLED)


def _may_bring(upload: Upload, codes: list[str], mention: re.Pattern[str]) -> bool:
    """Whether its files or tables may name these subjects, and so need to know of their renames."""
    if upload.state in (Upload.State.RECEIVING, Upload.State.READING):
        return True
    staged = upload.readings.filter(pk__in=upload.files.values("pk")).values_list("subject", "name")
    if any(subject in codes or mention.search(name) for subject, name in staged.iterator()):
        return True
    files = upload.files.filter(status=Status.TABLE).values_list("name", "data")
    return any(
        row.subject in codes
        for order in ORDERS  # the sender can still choose any
        for table in read_each(
            ((name, bytes(data)) for name, data in files.iterator(10)), order, CodeHints(codes)
        )[0]
        for row in table.rows
    )


def _forget_names(
    removal: Removal, uploads: QuerySet[Upload], codes: list[str], mention: re.Pattern[str]
) -> None:
    """A title or an unread file's name may be anything of theirs, in an upload of theirs or of nobody's."""
    theirs = removal.study.facts.filter(subject__in=removal.subjects).values("upload")
    doubtful = uploads.filter(Q(pk__in=theirs) | Q(facts=None, state__in=_SETTLED))
    doubtful_ids = set(doubtful.values_list("pk", flat=True))
    for upload in uploads.only("study", "title"):
        if upload.title != upload.nameless_title and (
            upload.pk in doubtful_ids or mention.search(upload.title)
        ):
            upload.set(title=upload.nameless_title)
    readings = Reading.objects.filter(upload__in=uploads).exclude(_of_successors(removal, codes))
    rows = readings.values_list("pk", "upload", "subject", "name", "note")
    _delete_files(
        [
            pk
            for pk, upload, subject, name, note in rows.iterator()
            if subject in codes
            or (not subject and (upload in doubtful_ids or mention.search(f"{name} {note}")))
        ]
    )


def _erase(removal: Removal, codes: list[str]) -> None:
    study = removal.study
    origins = Origin.objects.filter(signature__in=removal.signatures)
    named_for_them = Q(subject__in=codes) & ~_of_successors(removal, codes)
    named_for_them |= Q(fingerprint__in=origins.values("fingerprint"))
    for code in codes:
        named_for_them |= Q(note__endswith=f" {code}.")
    for upload in study.uploads.filter(state__in=Upload.UNCONFIRMED):
        if upload.readings.filter(named_for_them).exists() or _holds_unattributed_bytes(upload):
            discard(upload, _REASON)
    _delete_files(
        list(Reading.objects.filter(named_for_them, upload__study=study).values_list("pk", flat=True))
    )
    for upload in study.uploads.exclude(state__in=[*_SETTLED, Upload.State.PREVIEW]):
        _drop_what_could_bring_them_back(upload)
    others = set(subjects_concerned(study, origins)) - {subject.pk for subject in removal.subjects}
    origins.delete()
    refresh_flags(study, others)


def _holds_unattributed_bytes(upload: Upload) -> bool:
    """Zips, unread and unreadable files and tables could be about anyone."""
    empty = upload.files.filter(status=Status.CLUTTER, data=b"")
    nameless = upload.readings.filter(subject="").exclude(pk__in=empty.values("pk"))
    return upload.state != Upload.State.PREVIEW or nameless.exists()


def _drop_what_could_bring_them_back(upload: Upload) -> None:
    if tables := upload.files.filter(status=Status.TABLE).count():
        upload.set(
            reason=f"Its {tables} table(s) were dropped because a subject was erased. Upload them again."
        )
    upload.readings.filter(subject="").exclude(layout="").delete()
    upload.files.exclude(pk__in=upload.readings.exclude(layout="").values("pk")).delete()
    upload.corrections.pop("into", None)
    upload.set(corrections=upload.corrections)


def _delete_files(ids: list[int]) -> None:
    for batch in in_batches(ids, IDS_PER_QUERY):
        StagedFile.objects.filter(pk__in=batch).delete()
        Reading.objects.filter(pk__in=batch).delete()
