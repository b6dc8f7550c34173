"""From staged bytes to a preview, by workers: unpack, read, review. Nothing enters the study here."""

from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from sigstudy.cores import in_batches
from sigstudy.pen.errors import LimitExceeded
from sigstudy.pen.metadata.naming import Naming
from sigstudy.pen.reading import READER_VERSION
from sigstudy.pen.recognising import odd_ones_out
from sigstudy.pen.roles import Role
from sigstudy.pen.splitting import in_parts
from sigstudy.pen.tasks import SIGNATURE, renamed
from sigstudy.pen.walking import Walk, zip_folder
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from sigstudy.studies.models import Study
from sigstudy.studies.signatures import IDS_PER_QUERY
from sigstudy.studies.tasks import tasks_of
from sigstudy.uploads.models import Reading, StagedFile, Status, Upload
from sigstudy.uploads.preview.corrections import follow_renames
from sigstudy.uploads.preview.plan import manifest_of, take_stock
from sigstudy.uploads.preview.readings import understand
from sigstudy.uploads.preview.task_names import taught_names
from sigstudy.uploads.preview.tasks import task_questions
from sigstudy.uploads.preview.writers import settle_writers, writer_questions
from sigstudy.uploads.receive.archives import open_archive
from sigstudy.uploads.receive.files import STATUS_OF_ROLE, in_sized_batches, staged_batches
from sigstudy.uploads.states import UploadError, discard, hand_to_workers, holding, upload_of

# What an assignment by hand fixes, by the field that records it. The first is the one that was assigned.
_ASSIGNED = {
    "subject_by_hand": ("subject",),
    "session_by_hand": ("session", "session_assumed", "month"),
    "task_by_hand": ("task",),
    "kind_by_hand": ("genuine", "kind_unclear"),
}


def correct(upload: Upload, user: User, **corrections: Any) -> None:
    """Reads the files again. A correction that is a dict is merged into the earlier one."""
    with holding(upload, Upload.State.PREVIEW):
        for name, value in corrections.items():
            upload.corrections[name] = (
                upload.corrections.get(name, {}) | value if isinstance(value, dict) else value
            )
        upload.set(corrections=upload.corrections)
        hand_to_workers(upload, Upload.State.READING, user)


def assign(upload: Upload, readings: QuerySet[Reading], **fields: Any) -> int:
    """Sets the subject, session, task, kind or status of these signatures by hand, and counts them."""
    with holding(upload, Upload.State.PREVIEW):
        fields |= {mark: True for mark, (name, *_) in _ASSIGNED.items() if name in fields}
        fields |= {"month": None, "session_assumed": False} if "session" in fields else {}
        fields |= {"kind_unclear": False} if "genuine" in fields else {}
        chosen = readings.exclude(layout="")
        if "subject" in fields or "genuine" in fields:
            _without_doubt(chosen, fields).update(note="")
        count = chosen.update(**fields)
        take_stock(upload)
    return count


def _without_doubt(readings: QuerySet[Reading], fields: dict[str, Any]) -> QuerySet[Reading]:
    """Those whose subject and kind are both known once these fields are set."""
    readings = readings if "subject" in fields else readings.exclude(subject="")
    return readings if "genuine" in fields else readings.filter(kind_unclear=False)


def change_role(upload: Upload, readings: QuerySet[Reading], role: Role, user: User) -> int:
    """Has these files read as recordings or tables, or passed over. Counts those whose content was kept."""
    with holding(upload, Upload.State.PREVIEW):
        staged = upload.files.filter(pk__in=readings.values("pk")).exclude(data=b"")
        if count := staged.update(status=STATUS_OF_ROLE[role], problem=""):
            hand_to_workers(upload, Upload.State.READING, user)
    return count


def rename_task(upload: Upload, old: str, new: str) -> int:
    """For all of its files, which it counts. The study learns the name once the upload is added."""
    with holding(upload, Upload.State.PREVIEW):
        names = renamed(upload.corrections.get("renamed_tasks", {}), {old: new})
        upload.set(corrections=upload.corrections | {"renamed_tasks": names})
        return assign(upload, upload.readings.filter(task=old), task=new)


def state_order(upload: Upload, labels: list[str]) -> None:
    with holding(upload, Upload.State.PREVIEW):
        upload.set(corrections=upload.corrections | {"order": labels})
        take_stock(upload)
        if refusal := upload.tables["order_refused"]:
            raise UploadError(refusal)


def keep_current(upload: Upload) -> None:
    """A preview follows the study: what was a duplicate is new once its original has been undone."""
    if upload.state == Upload.State.PREVIEW and upload.revision != upload.study.revision:
        with suppress(UploadError), holding(upload, Upload.State.PREVIEW):
            take_stock(upload)


def read_waiting_again(study: Study) -> None:
    """No upload may be confirmed as an earlier release read it."""
    waiting = Upload.State.READING, Upload.State.PREVIEW
    for upload in study.uploads.filter(state__in=waiting, reader__lt=READER_VERSION):
        with suppress(UploadError), holding(upload, *waiting):
            upload.set(reader=READER_VERSION)
            hand_to_workers(upload, Upload.State.READING, upload.user)


def unpack(job: Job) -> None:
    upload = upload_of(job)
    try:
        _unpack_archives(upload, job)
    except LimitExceeded as error:
        with saving(job):
            discard(upload, f"It was refused: {error.cause}.")
        return
    except UploadError:  # discarded or cancelled meanwhile
        return
    batches = in_sized_batches(upload.files.all())
    with saving(job):
        upload.archives.all().delete()
        add_stage(job.run, read_files, "Reading files", batches, give_up=_record_failure)
        add_stage(job.run, review, "Looking for duplicates")


def _unpack_archives(upload: Upload, job: Job) -> None:
    """Too much for one transaction, so each batch moves a counter on, from which a later attempt resumes."""
    archives = list(upload.archives.order_by("pk"))
    walk = Walk()
    walk.count(upload.files_sent - len(archives), upload.bytes_sent - sum(each.size for each in archives))
    done = walk.files
    for archive in archives:
        prefix = zip_folder(archive.name) if len(archives) > 1 or "/" in archive.name else ""
        members = in_parts(walk.zip(open_archive(archive), archive.name, prefix))
        for batch in staged_batches(upload, islice(members, archive.unpacked, None)):
            with holding(upload, Upload.State.READING):
                if not Job.objects.filter(pk=job.pk, claim=job.claim).exists():
                    raise UploadError
                StagedFile.objects.bulk_create(batch)
                archive.unpacked += len(batch)
                archive.save(update_fields=["unpacked"])
                progress = {"items_done": min(done + archive.unpacked, walk.files), "items_total": walk.files}
                Run.objects.filter(pk=job.run_id).update(activity="Unpacking", **progress)
        done += archive.unpacked


def read_files(job: Job) -> None:
    upload = upload_of(job)
    naming = _naming(upload, job.run.created_at)
    staged = StagedFile.objects.filter(pk__in=job.items).iterator(50)
    readings = {each.pk: understand(upload, each, naming) for each in staged}
    with saving(job):
        upload = upload_of(job)  # with the renames that came while the files were read
        for reading in readings.values():
            reading.subject, reading.session = follow_renames(upload, reading.subject, reading.session)
        earlier = Reading.objects.filter(pk__in=job.items)
        for before in earlier.exclude(layout=""):
            _keep_assignment(before, readings[before.pk])
        earlier.delete()
        Reading.objects.bulk_create(readings.values())


def _keep_assignment(before: Reading, now: Reading) -> None:
    if now.layout and before.status == Status.LEFT_OUT:
        now.status = before.status
    for mark, names in _ASSIGNED.items():
        if now.layout and getattr(before, mark):
            for name in (mark, *names):
                setattr(now, name, getattr(before, name))
    if now.subject and not now.kind_unclear and (now.subject_by_hand or now.kind_by_hand):
        now.note = ""


@lru_cache(maxsize=1)
def _naming(upload: Upload, run_began: datetime) -> Naming:
    """Made once in each worker for each run, since it takes all the names and manifests."""
    names = upload.files.filter(status="").values_list("name", flat=True).iterator()
    told, held = upload.corrections, upload.study.signatures.filter(task=SIGNATURE, genuine=True)
    return Naming(
        names,
        told.get("pattern", ""),
        manifest_of(upload),
        labels=told.get("labels", ""),
        task_names=told.get("task_names"),
        known_tasks=tasks_of(upload.study),
        taught=taught_names(upload.study),
        held=held.values_list("session__subject__code", "session__label", "file").iterator(),
    )


def _record_failure(job: Job, error: str) -> None:
    for pk, name in StagedFile.objects.filter(pk__in=job.items).values_list("pk", "name"):
        Reading(id=pk, upload=upload_of(job), name=name, status=Status.ERROR, note=error).save()


def _consult_neighbours(job: Job, upload: Upload) -> bool:
    """Has files that are unlike their neighbours read once more. False if there are none."""
    unasked = upload.files.filter(status="", neighbours="")
    odd = odd_ones_out(upload.readings.exclude(variety="").values_list("pk", "name", "layout").iterator())
    ids = [
        pk
        for batch in in_batches(odd, IDS_PER_QUERY)
        for pk in unasked.filter(pk__in=batch).values_list("pk", flat=True)
    ]
    if ids:
        StagedFile.objects.bulk_update(
            [StagedFile(pk=pk, neighbours=odd[pk]) for pk in ids], ["neighbours"], 500
        )
        add_stage(job.run, read_files, "Reading files", in_batches(ids, 100), give_up=_record_failure)
        add_stage(job.run, review, "Looking for duplicates")
    return bool(ids)


def review(job: Job) -> None:
    naming = _naming(upload_of(job), job.run.created_at)
    with saving(job):
        upload = upload_of(job)
        if _consult_neighbours(job, upload):
            return
        settle_writers(upload)
        upload.set(corrections=upload.corrections | {"unclear": naming.unclear, "repeats": naming.repeats})
        take_stock(upload)
        upload.set(state=Upload.State.PREVIEW, run=None)
        if not upload.skips_preview:
            return
        # Once added under a wrong task or writer, they would be duplicates.
        if questions := task_questions(upload) + writer_questions(upload):
            discard(upload, f"Nothing was added. {questions[0]}")
        else:
            hand_to_workers(upload, Upload.State.IMPORTING, upload.user)
