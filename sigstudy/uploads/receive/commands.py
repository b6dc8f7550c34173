"""Uploads without a browser or a preview, for commands."""

from collections.abc import Iterable
from dataclasses import asdict

from sigstudy.pen.answers import Answers
from sigstudy.pen.walking import Member, tidy_name
from sigstudy.studies.models import Study
from sigstudy.uploads.models import EVERY_VARIETY, Corrections, Upload
from sigstudy.uploads.receive.files import finish_receiving, stage
from sigstudy.uploads.states import discard, holding, open_upload


def import_members(
    study: Study, title: str, members: Iterable[Member], answers: Answers | None = None
) -> Upload:
    """Stages them; workers then add them to the study. Raises LimitExceeded, leaving nothing behind."""
    corrections = _corrections(answers or Answers())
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


def _corrections(answers: Answers) -> Corrections:
    told = answers.told
    return {
        "pattern": answers.pattern,
        "date_order": answers.dates,
        "order": list(answers.order),
        "labels": answers.labels,
        "task_names": dict(answers.task_names),
        "into": list(told.into) if told.into else None,
        "task": told.task,
        "kind": told.kind,
        "writers": answers.writers,
        "roles": answers.roles,
        "tables": asdict(answers.tables),
        "varieties": {EVERY_VARIETY: answers.read_options.as_dict()},
    }
