"""What erasing a subject does to uploads."""

from django.db.models import Q

from sigstudy.studies.models import Subject
from sigstudy.uploads.flags import refresh_flags, subjects_concerned
from sigstudy.uploads.lifecycle import discard
from sigstudy.uploads.models import Origin, StagedFile, Status, Upload

_REASON = (
    "It was discarded because a subject was erased whose data it might have held. Upload the rest again."
)


def erase_from_uploads(subject: Subject) -> None:
    origins = Origin.objects.filter(signature__session__subject=subject)
    for upload in subject.study.uploads.all():
        theirs = upload.readings.filter(
            Q(subject=subject.code)
            | Q(fingerprint__in=origins.values("fingerprint"))
            | Q(note__endswith=f" {subject.code}.")
            | Q(subject="", name__icontains=subject.code)
        )
        if upload.state in Upload.UNCONFIRMED and (theirs.exists() or _holds_unattributed_bytes(upload)):
            discard(upload, _REASON)
        StagedFile.objects.filter(pk__in=theirs.values("pk")).delete()
        theirs.delete()
        _forget_code(upload, subject.code)
    others = set(subjects_concerned(subject.study, origins)) - {subject.pk}
    origins.delete()
    refresh_flags(subject.study, others)


def _holds_unattributed_bytes(upload: Upload) -> bool:
    """Zips, unread and unreadable files and tables could be about anyone."""
    nameless = upload.readings.filter(subject="").exclude(status=Status.CLUTTER)
    return upload.state != Upload.State.PREVIEW or nameless.exists()


def _forget_code(upload: Upload, code: str) -> None:
    if code.casefold() in upload.title.casefold():
        upload.set(title=f"Upload {upload.pk}")
    if upload.state in (Upload.State.IMPORTING, Upload.State.UNDOING):
        # What will not be added is of no more use, and tables not yet applied would bring the subject back.
        ready = upload.readings.filter(status=Status.READY).values("pk")
        if tables := upload.files.filter(status=Status.TABLE).count():
            upload.set(
                reason=f"Its {tables} table(s) were dropped because a subject was erased. Upload them again."
            )
        upload.files.exclude(pk__in=ready).delete()
        upload.set(corrections={name: value for name, value in upload.corrections.items() if name != "into"})
    if upload.tables:
        # A refused row can quote a birth date without naming its subject.
        upload.set(tables=upload.tables | {"refused": [], "edits": [], "look_alikes": [], "question": ""})
