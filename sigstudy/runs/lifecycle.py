"""Starting, staging and ending runs. Each change happens under the study's lock."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, Min
from django.utils import timezone

from sigstudy import __version__
from sigstudy.runs.broker import wake_workers
from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.runs.models import Job, Run
from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import Study


@transaction.atomic
def start_run(
    study: Study,
    kind: str,
    settings: dict[str, Any],
    *,
    user: User | None = None,
    title: str = "",
    seed: int = 0,
    automatic: bool = False,
) -> Run:
    run = Run.objects.create(
        study=study,
        kind=kind,
        title=(title or RUN_KINDS[kind].title)[:200],
        settings=settings,
        seed=seed,
        requested_by=user,
        automatic=automatic,
        default_since=after_all_defaults(study) if automatic else None,
        version=__version__,
        revision=lock_study(study.pk).revision,
    )
    _add_jobs(run, RUN_KINDS[kind].first_step, "Starting", [[]], "")
    advance(run)
    return run


def after_all_defaults(study: Study) -> datetime:
    """Now, unless the clock has been put back: the latest `default_since` must be the latest choice."""
    latest = study.runs.aggregate(latest=Max("default_since"))["latest"]
    return max(timezone.now(), latest + timedelta(microseconds=1)) if latest else timezone.now()


def add_stage(
    run: Run,
    step: Callable[[Job], None],
    activity: str,
    batches: Iterable[Sequence[Any]] = ((),),
    *,
    give_up: Callable[[Job, str], None] | None = None,
) -> None:
    """Adds a job for each batch, to start when all earlier stages are done. Call it inside `saving(job)`.

    With `give_up`, a batch that fails is tried item by item, and `give_up` records an item that keeps
    failing while the run goes on. Without it, a job that keeps failing fails the run.
    """
    _add_jobs(run, _path_of(step), activity, batches, _path_of(give_up) if give_up else "")


def advance(run: Run) -> None:
    """Queues the next stage once the present one is over, or finishes the run."""
    if run.jobs.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).exists():
        return
    stage = run.jobs.aggregate(first=Min("stage"))["first"]
    if stage is None:
        end_run(run, Run.State.DONE)
        return
    jobs = list(run.jobs.filter(stage=stage).only("run", "items", "activity"))
    run.jobs.filter(stage=stage).update(state=Job.State.QUEUED)
    run.activity, run.items_done, run.items_total = jobs[0].activity, 0, sum(job.size for job in jobs)
    run.save(update_fields=["activity", "items_done", "items_total"])
    wake_workers(len(jobs))


def end_run(run: Run, state: Run.State, error: str = "") -> None:
    """Jobs that are left wait for a retry, and those now running can no longer save."""
    run.jobs.update(state=Job.State.WAITING, claim="", worker="", attempts=0)
    run.state, run.error, run.finished_at = state, error, timezone.now()
    run.save(update_fields=["state", "error", "finished_at"])


def resume_run(run: Run) -> None:
    run.state, run.error, run.finished_at = Run.State.ACTIVE, "", None
    run.save(update_fields=["state", "error", "finished_at"])
    advance(run)


def _add_jobs(run: Run, step: str, activity: str, batches: Iterable[Sequence[Any]], give_up: str) -> None:
    stage = (run.jobs.aggregate(last=Max("stage"))["last"] or 0) + 1
    # Someone is watching an upload, and has asked for a manual run; the default analyses can wait for both.
    priority = 0 if not run.is_analysis else 2 if run.automatic else 1
    Job.objects.bulk_create(
        Job(
            run=run,
            stage=stage,
            step=step,
            give_up=give_up,
            activity=activity,
            items=list(batch),
            priority=priority,
        )
        for batch in batches
    )


def _path_of(function: Callable[..., None]) -> str:
    return f"{function.__module__}.{function.__name__}"
