"""Claiming a job, and storing its result exactly once."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.utils.module_loading import import_string

from sigstudy.runs.broker import wake_workers
from sigstudy.runs.lifecycle import advance, end_run
from sigstudy.runs.models import Job, Run
from sigstudy.runs.rules import after_ending
from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import Study

MAX_ATTEMPTS = 3

logger = logging.getLogger(__name__)


class RunError(Exception):
    """Raised by a step to fail its run at once, with a message for the user."""


class Superseded(Exception):
    """The job was cancelled or given to another worker, or what it read has changed. It is not at fault."""


@contextmanager
def saving(job: Job) -> Iterator[None]:
    """The one transaction in which a step writes. It completes the job, or writes nothing."""
    with transaction.atomic():
        if not _still_holds(job) or _removed_since_claim(job):
            raise Superseded
        yield
        _complete(job)


def run_next_job(worker: str) -> bool:
    """Runs the most urgent queued job. False if there is none."""
    job = _claim(worker)
    if job is None:
        return False
    try:
        import_string(job.step)(job)
        if _held(job).exists():  # the step had nothing to save
            with saving(job):
                pass
    except Superseded:
        release(job, "", at_fault=False)
    except RunError as error:
        release(job, str(error), final=True)
    except (OperationalError, InterfaceError, OSError) as error:
        logger.exception("Storage failed in %s", job.step)
        release(job, f"The disk is full or the database is out of reach ({error}).", blame_items=False)
    except Exception as error:
        if _held(job).exists():
            logger.exception("%s failed", job.step)
        release(job, f"{type(error).__name__}: {error}")
    return True


@transaction.atomic
def release(
    job: Job, error: str, *, final: bool = False, blame_items: bool = True, at_fault: bool = True
) -> None:
    """Decides what becomes of a job that did not complete: another attempt, smaller jobs, or failure."""
    if not _still_holds(job):
        return
    isolate = bool(job.give_up) and blame_items and not final
    if not at_fault or _removed_since_claim(job):
        _queue_again(job, attempts=job.attempts - 1)
    elif isolate and len(job.items) > 1:
        _split(job)
    elif job.attempts < MAX_ATTEMPTS and not final:
        _queue_again(job, attempts=job.attempts)
    elif isolate:
        import_string(job.give_up)(job, error)
        _complete(job)
    else:
        end_run(job.run, Run.State.FAILED, error)
        after_ending(job.run)


def _claim(worker: str) -> Job | None:
    queued = Job.objects.filter(state=Job.State.QUEUED)
    while job_id := queued.order_by("priority", "run", "pk").values_list("pk", flat=True).first():
        claim = uuid.uuid4().hex
        queued.filter(pk=job_id).update(
            state=Job.State.RUNNING, claim=claim, worker=worker, attempts=F("attempts") + 1
        )
        if job := Job.objects.select_related("run__study").filter(pk=job_id, claim=claim).first():
            return job
    return None


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, claim=job.claim)


def _still_holds(job: Job) -> bool:
    try:
        lock_study(job.run.study_id)
    except Study.DoesNotExist:
        return False
    return _held(job).exists()


def _removed_since_claim(job: Job) -> bool:
    return not Study.objects.filter(pk=job.run.study_id, removals=job.run.study.removals).exists()


def _complete(job: Job) -> None:
    _held(job).delete()
    # A step may have ended or deleted its own run.
    if Run.objects.filter(pk=job.run_id, state=Run.State.ACTIVE).update(
        items_done=F("items_done") + job.size
    ):
        advance(job.run)
        if job.run.state == Run.State.DONE:
            after_ending(job.run)


def _queue_again(job: Job, attempts: int) -> None:
    _held(job).update(state=Job.State.QUEUED, claim="", worker="", attempts=attempts)
    wake_workers(1)


def _split(job: Job) -> None:
    shared = {
        name: getattr(job, name) for name in ("run", "stage", "activity", "step", "give_up", "priority")
    }
    Job.objects.bulk_create(Job(**shared, items=[item], state=Job.State.QUEUED) for item in job.items)
    _held(job).delete()
    wake_workers(len(job.items))
