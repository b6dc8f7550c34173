"""An upload's way from state to state. Each move is made under the lock, and only from where it is due."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from sigstudy.pen.reading import READER_VERSION
from sigstudy.runs.lifecycle import start_run
from sigstudy.runs.models import Job, Run
from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import Study
from sigstudy.uploads.models import Upload

_ABANDONED_AFTER = timedelta(days=1)
_RUN_KINDS = {
    Upload.State.READING: "read-upload",
    Upload.State.IMPORTING: "add-upload",
    Upload.State.UNDOING: "undo-upload",
}


class UploadError(Exception):
    """What was asked of an upload can't be done; the message tells the user why."""


@contextmanager
def holding(upload: Upload, *states: Upload.State) -> Iterator[None]:
    """A transaction in which the upload is known to be in one of `states`."""
    with transaction.atomic():
        study = lock_study(upload.study_id)
        upload.refresh_from_db()
        upload.study = study
        if upload.state not in states:
            raise UploadError(
                upload.reason or f"This upload has moved on: it is {upload.get_state_display()}."
            )
        yield


def open_upload(study: Study, user: User | None, title: str, **fields: object) -> Upload:
    unfinished = study.uploads.filter(state=Upload.State.RECEIVING)
    for abandoned in unfinished.filter(created_at__lt=timezone.now() - _ABANDONED_AFTER):
        with transaction.atomic():
            discard(abandoned, "Its files never finished arriving.")
    return study.uploads.create(user=user, title=title[:200], reader=READER_VERSION, **fields)


def hand_to_workers(upload: Upload, state: Upload.State, user: User | None) -> None:
    _drop_unfinished_run(upload)
    upload.set(state=state, run=start_run(upload.study, _RUN_KINDS[state], {"upload": upload.pk}, user=user))


def upload_of(job: Job) -> Upload:
    """With its study, both as they are now."""
    return Upload.objects.select_related("study").get(pk=job.run.settings["upload"])


def discard(upload: Upload, reason: str = "") -> None:
    """Leaves nothing of an unconfirmed upload but its number, and with a `reason` its title."""
    _drop_unfinished_run(upload)
    drop_bytes(upload)
    upload.readings.all().delete()
    title = upload.title if reason else upload.nameless_title
    upload.set(state=Upload.State.DISCARDED, title=title, reason=reason, run=None, corrections={}, tables={})


def drop_bytes(upload: Upload) -> None:
    upload.archives.all().delete()
    upload.files.all().delete()


def _drop_unfinished_run(upload: Upload) -> None:
    """So that it can neither save nor be retried."""
    Run.objects.filter(pk=upload.run_id or 0).exclude(state=Run.State.DONE).delete()
