"""Confirming an upload: workers add its subjects and sessions, then its signatures, then the flags."""

from dataclasses import asdict

from django.contrib.auth.models import User

from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage, in_batches
from sigstudy.runs.models import Job, Run
from sigstudy.studies.changes import audit, data_changed, save_setting
from sigstudy.uploads import side_tables
from sigstudy.uploads.corrections import known_columns
from sigstudy.uploads.flags import refresh_flags, subjects_concerned
from sigstudy.uploads.lifecycle import UploadError, drop_bytes, hand_to_workers, holding, upload_of
from sigstudy.uploads.models import PROBLEMS, Reading, Status, Upload
from sigstudy.uploads.readings import count_statuses, hold_back
from sigstudy.uploads.staging import in_sized_batches
from sigstudy.uploads.storing import prepare, store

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
        _save_roster(upload)
        ready = upload.files.filter(pk__in=upload.readings.filter(status=Status.READY).values("pk"))
        add_stage(
            job.run, add_signatures, "Adding signatures", in_sized_batches(ready), give_up=_record_failure
        )
        add_stage(job.run, plan_checks, "Checking quality")


def _save_roster(upload: Upload) -> None:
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
