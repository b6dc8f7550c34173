"""Taking an upload back, in steps that each hold the study's lock briefly."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet

from sigstudy.cores import in_batches
from sigstudy.pen.metadata.roster import EXISTS, FACT_LABELS, VALUES
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from sigstudy.studies.access import Access
from sigstudy.studies.changes import audit, changing
from sigstudy.studies.models import Session, Study, Subject
from sigstudy.studies.removal import Cause, Removal, others_work, remove
from sigstudy.studies.roles import Right
from sigstudy.studies.signatures import IDS_PER_QUERY
from sigstudy.uploads.duplicates import hand_over
from sigstudy.uploads.facts import ALIAS, follow_recordings, retract, unfounded
from sigstudy.uploads.flags import add_flag_stage, subjects_concerned
from sigstudy.uploads.models import Upload
from sigstudy.uploads.preview.corrections import forget_columns
from sigstudy.uploads.states import UploadError, drop_bytes, hand_to_workers, holding, upload_of
from sigstudy.uploads.variables import DECLARED, count_values

_SUBJECTS_PER_JOB = 200
_MOST_NAMED = 12
_NEEDS_AN_ADMIN = "Undoing this would destroy other people’s work, so it needs an admin."


def undo(access: Access, upload: Upload) -> None:
    with holding(upload, Upload.State.DONE, Upload.State.IMPORTING):
        if _needs_an_admin(access, upload):
            raise UploadError(_NEEDS_AN_ADMIN)
        hand_to_workers(upload, Upload.State.UNDOING, access.user)


def check_resuming(access: Access, run: Run) -> None:
    """Others may have built on the upload while its undoing stood still."""
    if _needs_an_admin(access, access.study.uploads.get(pk=run.settings["upload"])):
        raise PermissionDenied(_NEEDS_AN_ADMIN)


def _needs_an_admin(access: Access, upload: Upload) -> bool:
    return Right.MANAGE not in access.rights and bool(work_at_stake(upload, access.user))


def subjects_at_stake(upload: Upload) -> QuerySet[Subject]:
    return unfounded(Subject.objects.filter(pk__in=upload.facts.values("subject")), without=upload)[1]


def values_at_stake(upload: Upload) -> dict[str, int]:
    """How many values its tables and answers gave, by what they are."""
    facts = upload.facts.filter(implied=False).exclude(name__in=[EXISTS, VALUES, ALIAS])
    said = facts.exclude(name__startswith=DECLARED).order_by("name").values_list("name")
    fixed = {FACT_LABELS.get(name, name): count for name, count in said.annotate(Count("pk"))}
    variables = count_values(upload)
    if len(variables) > _MOST_NAMED:
        return fixed | {f"of {len(variables)} variables": variables.total()}
    return fixed | dict(sorted(variables.items()))


def work_at_stake(upload: Upload, user: User) -> list[str]:
    return others_work(
        Removal(upload.study, Cause.UNDO, subjects_at_stake(upload), upload.sole_signatures), user
    )


def plan_removal(job: Job) -> None:
    with saving(job):
        upload = upload_of(job)
        drop_bytes(upload)
        upload.readings.all().delete()
        upload.duplicates.all().delete()
        ids = upload.origins.values_list("pk", flat=True)
        subject_ids = upload.facts.exclude(subject=None).values_list("subject", flat=True).distinct()
        detail = f"Upload {upload.pk}. Signatures: {len(ids):,}."
        audit(upload.study, job.run.requested_by, "upload undone", detail)
        add_stage(job.run, remove_signatures, "Removing signatures", in_batches(ids, IDS_PER_QUERY))
        add_flag_stage(job.run, subjects_concerned(upload.study, upload.origins.all()))
        activity = "Restoring subjects and sessions"
        add_stage(job.run, retract_facts, activity, in_batches(subject_ids, _SUBJECTS_PER_JOB))
        add_stage(job.run, finish_undoing, "Finishing")


def remove_signatures(job: Job) -> None:
    study = job.run.study
    with saving(job), changing(study):
        session_ids = set(study.signatures.filter(pk__in=job.items).values_list("session", flat=True))
        remove(Removal.of_signatures(study, Cause.UNDO, hand_over(upload_of(job), job.items)))
        follow_recordings(study, Session.objects.filter(pk__in=session_ids))


def retract_facts(job: Job) -> None:
    study = job.run.study
    with saving(job), changing(study):
        retract(study, upload_of(job).facts.filter(subject__in=job.items))
        remove(drop_unfounded_sessions(study, job.items, Cause.UNDO))


def drop_unfounded_sessions(study: Study, subject_ids: list[int], cause: Cause) -> Removal:
    """Returns the removal of those subjects whom nothing speaks for any more."""
    sessions, subjects = unfounded(Subject.objects.filter(pk__in=subject_ids))
    sessions.delete()
    return Removal.of_subjects(study, cause, list(subjects.values_list("pk", flat=True)))


def finish_undoing(job: Job) -> None:
    with saving(job), changing(job.run.study):
        upload = upload_of(job)
        retract(upload.study, upload.facts.all())
        forget_columns(upload.study, added_by=upload)
        upload.set(state=Upload.State.UNDONE, title=upload.nameless_title, tables={}, corrections={})
