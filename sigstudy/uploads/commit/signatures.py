"""From staged files to a study's signatures."""

from dataclasses import dataclass

from sigstudy.pen import Recording
from sigstudy.pen.metadata.roster import EXISTS, Key
from sigstudy.pen.reading import READER_VERSION
from sigstudy.studies.models import Ink, Session, StoredSignature
from sigstudy.studies.roster import roster_of
from sigstudy.studies.signatures import describe
from sigstudy.uploads.duplicates import note_duplicates
from sigstudy.uploads.facts import save_roster
from sigstudy.uploads.flags import stored_outline
from sigstudy.uploads.models import Fact, Origin, Reading, StagedFile, Status, Upload
from sigstudy.uploads.preview.corrections import read_corrected
from sigstudy.uploads.preview.readings import hold_back
from sigstudy.uploads.states import UploadError


@dataclass
class Prepared:
    """The unsaved rows of one signature."""

    recording: Recording
    stored: StoredSignature
    ink: Ink
    origin: Origin


def prepare(upload: Upload, file_ids: list[int]) -> dict[int, Prepared]:
    """The slow part, which needs no lock."""
    prepared = {}
    for staged in StagedFile.objects.filter(pk__in=file_ids):
        outcome = read_corrected(upload, staged)
        if (signature := outcome.signature) is None:
            raise UploadError(str(outcome.error))
        how = {"options": outcome.options.as_dict(), "reader": READER_VERSION}
        prepared[staged.pk] = Prepared(
            signature.recording,
            StoredSignature(study_id=upload.study_id, file=staged.name, **describe(signature)),
            Ink(points=signature.to_bytes(), original=staged.data),
            Origin(upload_id=upload.pk, study_id=upload.study_id, outline=stored_outline(signature), **how),
        )
    return prepared


def store(upload: Upload, prepared: dict[int, Prepared]) -> int:
    """Counts those added. Call it under the study's lock, so that two uploads of one file add it once."""
    batch = Reading.objects.filter(pk__in=prepared, status=Status.READY)
    hold_back(upload, batch)
    note_duplicates(upload, Reading.objects.filter(pk__in=prepared))
    readings = list(batch.order_by("pk"))
    sessions = _sessions_of(upload, readings)
    rows = [prepared[reading.pk] for reading in readings]
    for reading, row in zip(readings, rows, strict=True):
        session = sessions[reading.subject, reading.session]
        row.stored.session_id, row.stored.genuine, row.stored.number = (
            session.pk,
            reading.genuine,
            reading.number,
        )
        row.stored.task = reading.task
        row.stored.flags = row.origin.own_flags = reading.flags
        row.origin.fingerprint, row.origin.checksum = reading.fingerprint, reading.checksum
    StoredSignature.objects.bulk_create(row.stored for row in rows)
    for row in rows:
        row.ink.pk = row.origin.pk = row.stored.pk
    Ink.objects.bulk_create(row.ink for row in rows)
    Origin.objects.bulk_create(row.origin for row in rows)
    StagedFile.objects.filter(pk__in=prepared).delete()
    devices = [(reading, row.recording.device) for reading, row in zip(readings, rows, strict=True)]
    _note_implied(upload, sessions, devices)
    return len(rows)


def _sessions_of(upload: Upload, readings: list[Reading]) -> dict[tuple[str, str], Session]:
    subjects = upload.study.subjects.filter(code__in={reading.subject for reading in readings})
    found = Session.objects.filter(subject__in=subjects).select_related("subject")
    sessions = {(session.subject.code, session.label): session for session in found}
    if any((reading.subject, reading.session) not in sessions for reading in readings):
        raise UploadError("Its session was removed or renamed while the upload was being added.")
    return sessions


def _note_implied(
    upload: Upload, sessions: dict[tuple[str, str], Session], devices: list[tuple[Reading, str]]
) -> None:
    """Their devices, and that a session exists if it was removed and made anew since the import began."""
    stated = Fact.objects.filter(session__in=sessions.values(), name=EXISTS, implied=True)
    known = {session for session, source in stated.values_list("session", "upload") if source == upload.pk}
    places = {(reading.subject, reading.session) for reading, _ in devices}
    anew = sorted(place for place in places if sessions[place].pk not in known)
    if codes := {reading.subject for reading, device in devices if device} | {code for code, _ in anew}:
        roster = roster_of(upload.study, upload.study.subjects.filter(code__in=codes))
        for place in anew:
            roster.add(Key(*place), implied=True)
        for reading, device in devices:
            roster.state(Key(reading.subject, reading.session), "device", device, implied=True)
        save_roster(upload, roster)
