"""Confirming an upload: workers add its subjects and sessions, then its signatures, then the flags."""

from dataclasses import asdict

from django.contrib.auth.models import User

from sigstudy.pen import Signature, quality
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage, in_batches
from sigstudy.runs.models import Job, Run
from sigstudy.studies.changes import audit, data_changed, save_setting
from sigstudy.studies.models import Ink, Session, StoredSignature, Study
from sigstudy.studies.signatures import describe
from sigstudy.uploads import side_tables
from sigstudy.uploads.corrections import known_columns, read_corrected
from sigstudy.uploads.flags import refresh_flags, subjects_concerned
from sigstudy.uploads.lifecycle import UploadError, drop_bytes, hand_to_workers, holding, upload_of
from sigstudy.uploads.models import PROBLEMS, Change, Origin, Reading, StagedFile, Status, Upload
from sigstudy.uploads.readings import count_statuses, hold_back
from sigstudy.uploads.staging import in_sized_batches

_SUBJECTS_PER_JOB = 50


def open_questions(upload: Upload, counts: dict[str, int]) -> bool:
    asked = (Status.NO_RATE, Status.UNASSIGNED)
    return bool(upload.tables.get("question")) or any(counts.get(status) for status in asked)


def confirm(upload: Upload, user: User) -> None:
    with holding(upload, Upload.State.PREVIEW):
        if open_questions(upload, count_statuses(upload)):
            raise UploadError("Answer the open questions first, or leave those files out.")
        hand_to_workers(upload, Upload.State.IMPORTING, user)


def add_subjects(job: Job) -> None:
    with saving(job):
        upload = upload_of(job)
        save_roster(upload)
        ready = upload.files.filter(pk__in=upload.readings.filter(status=Status.READY).values("pk"))
        add_stage(
            job.run, add_signatures, "Adding signatures", in_sized_batches(ready), give_up=_record_failure
        )
        add_stage(job.run, plan_checks, "Checking quality")


def save_roster(upload: Upload) -> None:
    hold_back(
        upload, upload.readings.filter(status=Status.READY)
    )  # the study may have changed since the preview
    roster, report = side_tables.plan(upload)
    roster.save()
    upload.set(tables=asdict(report))
    upload.files.filter(status=Status.TABLE).delete()
    if upload.corrections.get("columns"):
        save_setting(upload.study, "columns", known_columns(upload))


def add_signatures(job: Job) -> None:
    upload = upload_of(job)
    prepared = prepare(upload, job.items)
    with saving(job):
        store(upload, prepared)


Prepared = dict[int, tuple[Signature, StoredSignature, Ink, Origin]]


def prepare(upload: Upload, file_ids: list[int]) -> Prepared:
    """The slow part, which needs no lock: unsaved rows for each staged file."""
    prepared: Prepared = {}
    for staged in StagedFile.objects.filter(pk__in=file_ids).iterator(50):
        outcome = read_corrected(upload, bytes(staged.data), staged.name)
        if (signature := outcome.signature) is None:
            raise UploadError(str(outcome.error))
        outline = quality.outline(signature).astype("<f4").tobytes()
        prepared[staged.pk] = (
            signature,
            StoredSignature(study_id=upload.study_id, file=staged.name, **describe(signature)),
            Ink(points=signature.to_bytes(), original=staged.data),
            Origin(upload_id=upload.pk, study_id=upload.study_id, outline=outline),
        )
    return prepared


def store(upload: Upload, prepared: Prepared) -> None:
    """Under the study's lock, so that two uploads of the same file add it once."""
    ready = Reading.objects.filter(pk__in=prepared, status=Status.READY)
    hold_back(upload, ready)
    readings = list(ready.order_by("pk"))
    theirs = Session.objects.filter(
        subject__study=upload.study, subject__code__in={r.subject for r in readings}
    )
    sessions = {(each.subject.code, each.label): each for each in theirs.select_related("subject")}
    if any((each.subject, each.session) not in sessions for each in readings):
        raise UploadError("Its session was removed while the upload was being added.")
    signatures, stored, inks, origins = ([prepared[each.pk][i] for each in readings] for i in range(4))
    for reading, signature, row in zip(readings, signatures, stored, strict=True):
        session = sessions[reading.subject, reading.session]
        row.session_id, row.genuine, row.number, row.flags = (
            session.pk,
            reading.genuine,
            reading.number,
            reading.flags,
        )
        _note_device(upload, session, signature.recording.device)
    StoredSignature.objects.bulk_create(stored)
    for reading, row, ink, origin in zip(readings, stored, inks, origins, strict=True):
        ink.pk = origin.pk = row.pk
        origin.fingerprint, origin.own_flags = reading.fingerprint, reading.flags
    Ink.objects.bulk_create(inks)
    Origin.objects.bulk_create(origins)
    StagedFile.objects.filter(pk__in=prepared).delete()
    if any(signature.recording.synthetic for signature in signatures):
        Study.objects.filter(pk=upload.study_id).update(synthetic=True)


def _note_device(upload: Upload, session: Session, device: str) -> None:
    if device and not session.device:
        session.device = device
        session.save(update_fields=["device"])
        fields = {"device": ["", device]}
        Change.objects.create(
            upload=upload, subject=session.subject, session=session, created=False, fields=fields
        )


def _record_failure(job: Job, error: str) -> None:
    Reading.objects.filter(pk__in=job.items).update(status=Status.ERROR, note=error)


def plan_checks(job: Job) -> None:
    upload = upload_of(job)
    subject_ids = subjects_concerned(upload.study, upload.origins.all())
    with saving(job):
        add_flag_stage(job.run, subject_ids)
        add_stage(job.run, finish_adding, "Finishing")


def add_flag_stage(run: Run, subject_ids: list[int]) -> None:
    add_stage(run, check_quality, "Checking quality", in_batches(subject_ids, _SUBJECTS_PER_JOB))


def check_quality(job: Job) -> None:
    with saving(job):
        refresh_flags(job.run.study, job.items)


def finish_adding(job: Job) -> None:
    with saving(job):
        finish(upload_of(job), job.run.requested_by)


def finish(upload: Upload, user: User | None) -> None:
    upload.set(state=Upload.State.DONE, counts=count_statuses(upload), corrections={})
    drop_bytes(upload)
    upload.readings.exclude(status__in=PROBLEMS).delete()
    added, changes = upload.origins.count(), upload.changes.count()
    detail = f"Upload {upload.pk}. Signatures: {added:,}. Changes to subjects and sessions: {changes:,}."
    audit(upload.study, user, "upload", detail)
    if added or changes:
        data_changed(upload.study)
