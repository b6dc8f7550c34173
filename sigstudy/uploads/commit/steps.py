"""Workers add a confirmed upload's subjects and sessions, then its signatures, then the flags."""

from django.contrib.auth.models import User

from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job
from sigstudy.studies.changes import audit, changing, data_changed
from sigstudy.studies.originals import keep_subjects_apart
from sigstudy.studies.removal import Cause, remove
from sigstudy.uploads.commit.signatures import prepare, store
from sigstudy.uploads.duplicates import note_duplicates
from sigstudy.uploads.facts import retract, save_roster, vacated
from sigstudy.uploads.flags import add_flag_stage, subjects_concerned
from sigstudy.uploads.models import OMITTED, PROBLEMS, Reading, Status, Upload
from sigstudy.uploads.preview.corrections import remember_columns
from sigstudy.uploads.preview.plan import take_stock
from sigstudy.uploads.preview.readings import count_statuses
from sigstudy.uploads.preview.steps import keep_current
from sigstudy.uploads.preview.task_names import lessons_of
from sigstudy.uploads.receive.files import in_sized_batches
from sigstudy.uploads.states import UploadError, drop_bytes, hand_to_workers, holding, upload_of
from sigstudy.uploads.undo.steps import drop_unfounded_sessions


def open_questions(upload: Upload, counts: dict[str, int]) -> bool:
    about_files = any(counts.get(status) for status in (Status.NO_RATE, Status.UNASSIGNED))
    return about_files or any(upload.tables.get(about) for about in ("question", "questions", "unordered"))


def confirm(upload: Upload, user: User) -> None:
    with holding(upload, Upload.State.PREVIEW):
        keep_current(upload)
        if open_questions(upload, count_statuses(upload)):
            raise UploadError("Answer the open questions first, or leave those files out.")
        hand_to_workers(upload, Upload.State.IMPORTING, user)


def add_subjects(job: Job) -> None:
    with saving(job):
        upload = upload_of(job)
        if save_roster(upload, take_stock(upload)):
            data_changed(upload.study)
        note_duplicates(upload, upload.readings.all())
        upload.files.filter(status=Status.TABLE).delete()
        upload.set(tables=upload.tables | {"edits": []})
        remember_columns(upload)
        ready = upload.files.filter(pk__in=upload.readings.filter(status=Status.READY).values("pk"))
        add_stage(
            job.run, add_signatures, "Adding signatures", in_sized_batches(ready), give_up=_record_failure
        )
        add_stage(job.run, plan_checks, "Checking quality")


def add_signatures(job: Job) -> None:
    prepared = prepare(upload_of(job), job.items)
    with saving(job):
        upload = upload_of(job)
        if store(upload, prepared):
            data_changed(upload.study)  # at each step, since the upload may be cancelled after any


def _record_failure(job: Job, error: str) -> None:
    Reading.objects.filter(pk__in=job.items).update(status=Status.ERROR, note=error)


def plan_checks(job: Job) -> None:
    upload = upload_of(job)
    subject_ids = subjects_concerned(upload.study, upload.origins.all())
    with saving(job):
        keep_subjects_apart(upload.signatures)
        add_flag_stage(job.run, subject_ids)
        add_stage(job.run, finish_adding, "Finishing")


def finish_adding(job: Job) -> None:
    with saving(job):
        upload = upload_of(job)
        _release_unused_places(upload)
        finish(upload, job.run.requested_by)


def _release_unused_places(upload: Upload) -> None:
    """Subjects and sessions were made for every file, but some files may have been held back since."""
    if subject_ids := list(vacated(upload).values_list("subject", flat=True).distinct()):
        with changing(upload.study):
            retract(upload.study, vacated(upload))
            remove(drop_unfounded_sessions(upload.study, subject_ids, Cause.MOVE))


def finish(upload: Upload, user: User | None) -> None:
    kept = {"taught": taught} if (taught := lessons_of(upload)) else {}
    upload.set(state=Upload.State.DONE, counts=count_statuses(upload), corrections=kept)
    drop_bytes(upload)
    upload.readings.exclude(status__in=PROBLEMS).exclude(OMITTED).delete()
    upload.readings.update(stated=[])
    detail = (
        f"Upload {upload.pk}. Signatures: {upload.origins.count():,}. Table rows: {upload.tables['rows']:,}."
    )
    audit(upload.study, user, "upload", detail)
