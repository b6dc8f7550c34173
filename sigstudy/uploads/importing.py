"""Uploads without a browser or a preview, for commands."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sigstudy.pen.walking import Member, Walk, tidy_name
from sigstudy.studies.models import Study
from sigstudy.uploads.lifecycle import discard, holding, open_upload
from sigstudy.uploads.models import Upload
from sigstudy.uploads.previewing import finish_receiving
from sigstudy.uploads.staging import stage


def import_path(study: Study, path: Path) -> Upload:
    """Stages a file, folder or zip. Workers then add it to the study and run the default analyses."""
    return import_members(study, path.resolve().name, Walk().path(path))


def import_members(study: Study, title: str, members: Iterable[Member], **corrections: Any) -> Upload:
    """Raises LimitExceeded, leaving nothing behind."""
    upload = open_upload(
        study, None, tidy_name(title), skips_preview=True, may_overwrite=True, corrections=corrections
    )
    try:
        stage(upload, members)
    except BaseException:
        with holding(upload, *Upload.UNCONFIRMED, Upload.State.DISCARDED):
            discard(upload, upload.reason)
        raise
    finish_receiving(upload)
    return upload
