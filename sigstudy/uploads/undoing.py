"""Taking an upload back, or moving its signatures to the right subject."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from sigstudy.runs.erasure import erase_from_runs
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage, in_batches
from sigstudy.runs.models import Job
from sigstudy.studies.changes import audit, data_changed
from sigstudy.studies.models import Session, StoredSignature, Subject
from sigstudy.uploads.adding import add_flag_stage
from sigstudy.uploads.flags import refresh_flags, subjects_concerned
from sigstudy.uploads.lifecycle import UploadError, drop_bytes, hand_to_workers, holding, upload_of
from sigstudy.uploads.models import Change, Origin, Upload
from sigstudy.uploads.roster import Roster


def undo(upload: Upload, user: User) -> None:
    with holding(upload, Upload.State.DONE, Upload.State.IMPORTING):
        hand_to_workers(upload, Upload.State.UNDOING, user)


def plan_removal(job: Job) -> None:
    with saving(job):
        upload = upload_of(job)
        drop_bytes(upload)
        upload.readings.all().delete()
        ids = upload.origins.values_list("pk", flat=True)
        audit(
            upload.study,
            job.run.requested_by,
            "upload undone",
            f"Upload {upload.pk}. Signatures: {len(ids):,}.",
        )
        add_stage(job.run, remove_signatures, "Removing signatures", in_batches(ids, 500))
        add_flag_stage(job.run, subjects_concerned(upload.study, upload.origins.all()))
        add_stage(job.run, revert_changes, "Restoring subjects and sessions")


def remove_signatures(job: Job) -> None:
    with saving(job):
        StoredSignature.objects.filter(pk__in=job.items).delete()


def revert_changes(job: Job) -> None:
    with saving(job):
        upload = upload_of(job)
        sessions, subjects = _unused(upload)
        sessions.delete()
        for subject in subjects.select_related("study"):
            # Once the subject is gone nobody can ask for their erasure, so their results go with them.
            erase_from_runs(subject, set())
            subject.delete()
        for change in upload.changes.exclude(fields={}).select_related("subject", "session").order_by("-pk"):
            _revert(change)
        upload.changes.all().delete()
        upload.set(state=Upload.State.UNDONE, tables={}, corrections={})
        data_changed(upload.study)


def _unused(upload: Upload) -> tuple[QuerySet[Session], QuerySet[Subject]]:
    """What the upload created and nothing else has used since. The subjects are to be read second."""
    created, others = upload.changes.filter(created=True), Change.objects.exclude(upload=upload)
    sessions = Session.objects.filter(pk__in=created.values("session"), signatures=None)
    subjects = Subject.objects.filter(
        pk__in=created.filter(session=None).values("subject"), sessions=None, withdrawn_at=None
    )
    return (
        sessions.exclude(pk__in=others.exclude(session=None).values("session")),
        subjects.exclude(pk__in=others.values("subject")),
    )


def _revert(change: Change) -> None:
    """A value that someone has edited since is theirs, and stays."""
    record = change.session or change.subject
    for name, (before, after) in change.fields.items():
        type(record).objects.filter(pk=record.pk, **{name: after}).update(**{name: before})


def move(upload: Upload, user: User, signatures: QuerySet[StoredSignature], code: str, label: str) -> Subject:
    """To the subject `code`, who may be new, and to the session `label` or else each one's own label."""
    with holding(upload, Upload.State.DONE):
        study, roster = upload.study, Roster(upload)
        if (target := roster.subject(code)).withdrawn_at:
            raise UploadError(f"{code} has withdrawn consent.")
        moved = list(signatures.select_related("session__subject"))
        if _has_copies(target, moved):
            raise UploadError(f"{code} already has some of these signatures. Undo this upload instead.")
        concerned = subjects_concerned(study, Origin.objects.filter(signature__in=signatures))
        sources = {each.session for each in moved}
        for source in sources:
            key = (code, label or source.label)
            roster.session(*key)
            if key in roster.created and not label:
                for name in ("date", "offset_days", "device"):
                    roster.fill(key, name, getattr(source, name))
        roster.save()
        for source in sources:
            signatures.filter(session=source).update(session=roster.session(code, label or source.label))
        detail = f"Upload {upload.pk}. Signatures: {len(moved):,}."
        for subject in {each.subject for each in sources}:
            audit(study, user, "signatures moved from subject", detail, subject)
        audit(study, user, "signatures moved to subject", detail, target)
        _drop_emptied(upload, sources)
        refresh_flags(study, [*concerned, target.pk])
        data_changed(study)
    return target


def _has_copies(target: Subject, moved: list[StoredSignature]) -> bool:
    theirs = StoredSignature.objects.filter(session__subject=target.pk or 0).values_list("pk", "digest")
    digests = (dict(theirs) | {each.pk: each.digest for each in moved}).values()
    return len(set(digests)) < len(digests)


def _drop_emptied(upload: Upload, sources: set[Session]) -> None:
    """Sessions and subjects that only a wrong name had created. One with details from a table is real."""
    sessions, subjects = _unused(upload)
    sessions.filter(pk__in=[each.pk for each in sources], date=None).delete()
    blank = subjects.filter(birth_date=None, birth_year=None, sex="", hand="")
    blank.filter(pk__in=[each.subject_id for each in sources]).delete()
