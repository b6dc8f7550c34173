"""What each staged file is, whose it is, and whether it may enter the study."""

import hashlib

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from sigstudy.pen import Signature
from sigstudy.pen.errors import UnknownColumns
from sigstudy.pen.metadata.entering import Told, filing_of
from sigstudy.pen.metadata.naming import Naming
from sigstudy.pen.quality import fingerprint
from sigstudy.pen.roles import named_as_copy
from sigstudy.uploads.flags import own_flags
from sigstudy.uploads.models import Reading, StagedFile, Status, Upload
from sigstudy.uploads.preview.corrections import read_corrected
from sigstudy.uploads.receive.files import problem_text


def understand(upload: Upload, staged: StagedFile, naming: Naming) -> Reading:
    """An unsaved Reading. A signature's status is settled later, by `settle`."""
    reading = Reading(id=staged.pk, upload_id=upload.pk, name=staged.name)
    if staged.status:
        reading.status, reading.note = staged.status, staged.problem
        return reading
    outcome = read_corrected(upload, staged)
    reading.variety = outcome.variety
    if outcome.error:
        reading.status = Status.UNMAPPED if isinstance(outcome.error, UnknownColumns) else Status.ERROR
        reading.note = problem_text(outcome.error)
    elif outcome.signature:
        _describe(reading, outcome.signature, outcome.rate_told)
        reading.checksum = hashlib.blake2b(staged.data, digest_size=16).hexdigest()
        stated, said = outcome.signature.recording.stated, upload.corrections
        told = Told(said.get("into"), said.get("task", ""), said.get("kind", ""))
        filing = filing_of(naming.identify(staged.name, reading.layout, stated), told, stated)
        for name, value in filing._asdict().items():
            setattr(reading, name, value)
        reading.task_by_hand, reading.named_as_copy = bool(told.task), named_as_copy(staged.name)
    return reading


def _describe(reading: Reading, signature: Signature, rate_told: bool) -> None:
    recording = signature.recording
    reading.status, reading.layout, reading.unit = Status.READY, recording.layout, recording.unit
    reading.rate_hz = round(recording.rate_hz)
    sources = {"unknown": recording.rate_unknown, "assumed": recording.rate_assumed, "as told": rate_told}
    reading.rate_source = next((source for source, applies in sources.items() if applies), "")
    reading.digest, reading.fingerprint = signature.digest, fingerprint(signature)
    reading.flags = own_flags(signature)


def settle(upload: Upload) -> None:
    """Gives each signature its status. Later rules win. Those without a session wait for `give_sessions`."""
    signatures = upload.readings.exclude(layout="").exclude(status=Status.LEFT_OUT)
    signatures.filter(session_assumed=True).update(session="", session_assumed=False)
    signatures.exclude(status=Status.READY).update(status=Status.READY)
    signatures.filter(Q(subject="") | Q(kind_unclear=True)).update(status=Status.UNASSIGNED)
    signatures.filter(rate_source="unknown").update(status=Status.NO_RATE)
    goes_first = Q(named_as_copy__lt=OuterRef("named_as_copy"))
    goes_first |= Q(named_as_copy=OuterRef("named_as_copy"), pk__lt=OuterRef("pk"))
    original = upload.readings.filter(
        goes_first, digest=OuterRef("digest"), subject=OuterRef("subject"), status=Status.READY
    )
    signatures.filter(Exists(original), status=Status.READY).update(status=Status.DUPLICATE)
    hold_back(upload, signatures)


def hold_back(upload: Upload, readings: QuerySet[Reading]) -> None:
    """Marks what the study already has, or may not take.

    A file that was corrected or moved after an earlier upload is known by its name and its ink or bytes.
    """
    same_recording = upload.study.signatures.filter(
        Q(session__subject__code=OuterRef("subject")) | Q(file=OuterRef("name")), digest=OuterRef("digest")
    )
    readings.filter(_is_same_file(upload) | Exists(same_recording)).update(status=Status.DUPLICATE)
    withdrawn = upload.study.subjects.exclude(withdrawn_at=None).values("code")
    readings.filter(subject__in=withdrawn).update(status=Status.WITHDRAWN)


def count_read_otherwise(upload: Upload) -> int:
    """The duplicates that the study holds in another reading."""
    same_reading = upload.study.signatures.filter(digest=OuterRef("digest"))
    return upload.readings.filter(
        _is_same_file(upload), ~Exists(same_reading), status=Status.DUPLICATE
    ).count()


def count_namesakes(upload: Upload) -> int:
    """New files whose session has another recording of their number, as when two corpora share a code."""
    # From the subject, or SQLite would scan the study's signatures for each file.
    there = upload.study.subjects.filter(
        code=OuterRef("subject"),
        sessions__label=OuterRef("session"),
        **{
            f"sessions__signatures__{name}": OuterRef(name)
            for name in ("task", "genuine", "layout", "number")
        },
    )
    new = upload.readings.filter(status=Status.READY, number__gt=0)
    return new.filter(Exists(there)).count() if upload.study.signatures.exists() else 0


def _is_same_file(upload: Upload) -> Q:
    origins, named = upload.study.origins, Q(signature__file=OuterRef("name"))
    theirs = Q(signature__session__subject__code=OuterRef("subject"))
    same_bytes = Exists(origins.filter(named | theirs, checksum=OuterRef("checksum")))
    return Q(Exists(origins.filter(named, fingerprint=OuterRef("fingerprint")))) | Q(same_bytes)


def give_sessions(upload: Upload, homes: dict[tuple[str, bool], str]) -> None:
    """To those whose names give none, by subject and kind."""
    lacking = upload.readings.filter(status=Status.READY, session="")
    for (subject, genuine), label in homes.items():
        lacking.filter(subject=subject, genuine=genuine).update(session=label, session_assumed=True)
    lacking.update(status=Status.UNASSIGNED)


def count_statuses(upload: Upload) -> dict[str, int]:
    return dict(upload.readings.values_list("status").annotate(files=Count("*")))
