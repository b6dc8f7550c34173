"""Starting, staging, cancelling and retrying runs. Each change happens under the study's lock."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, Min, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.module_loading import import_string

from sigstudy import __version__
from sigstudy.extensions import RUN_KINDS
from sigstudy.runs.broker import wake_workers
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
        version=__version__,
        revision=lock_study(study.pk).revision,
    )
    _add_jobs(run, RUN_KINDS[kind].first_step, "Starting", [[]], "")
    advance(run)
    return run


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


def in_batches(items: Iterable[int], size: int) -> list[list[int]]:
    listed = [int(item) for item in items]
    return [listed[start : start + size] for start in range(0, len(listed), size)]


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


@transaction.atomic
def cancel_run(run: Run) -> None:
    lock_study(run.study_id)
    if Run.objects.filter(pk=run.pk, state=Run.State.ACTIVE).exists():
        end_run(run, Run.State.CANCELLED)


@transaction.atomic
def retry_run(run: Run, user: User | None) -> Run:
    """Resumes a run that stopped short; an analysis that is done or outdated is started afresh."""
    revision = lock_study(run.study_id).revision
    run.refresh_from_db()
    if run.state == Run.State.ACTIVE:
        return run
    stale = run.revision < revision or run.version != __version__
    if run.automatic and run.state != Run.State.DONE and stale:
        restart_default_analyses(run.study)
        return unfinished_default_runs(run.study).get(kind=run.kind)
    if run.is_analysis and (run.state == Run.State.DONE or stale):
        return start_run(run.study, run.kind, run.settings, user=user, title=run.title, seed=run.seed)
    if run.state != Run.State.DONE:
        run.state, run.error, run.finished_at = Run.State.ACTIVE, "", None
        run.save(update_fields=["state", "error", "finished_at"])
        advance(run)
    return run


@transaction.atomic
def restart_default_analyses(study: Study) -> None:
    lock_study(study.pk)
    unfinished_default_runs(study).delete()
    if not study.signatures.exists() and not study.runs.filter(automatic=True).exists():
        return
    for name, kind in RUN_KINDS.items():
        if kind.default_settings:
            start_run(study, name, import_string(kind.default_settings)(study), automatic=True)


def catch_up_with_release() -> None:
    """A new release may compute differently, so studies last analysed by another one are analysed again."""
    latest = Run.objects.filter(study=OuterRef("pk"), automatic=True).order_by("-pk").values("version")[:1]
    for study in Study.objects.annotate(analysed_by=Subquery(latest)).filter(analysed_by__isnull=False):
        if study.analysed_by != __version__:
            restart_default_analyses(study)


def unfinished_default_runs(study: Study) -> QuerySet[Run]:
    return study.runs.filter(automatic=True).exclude(state=Run.State.DONE)


def latest_default_run(study: Study, kind: str) -> Run | None:
    """The finished automatic run that a dashboard shows."""
    return (
        study.runs.filter(kind=kind, automatic=True, state=Run.State.DONE, erased=False).order_by("pk").last()
    )


def latest_default_runs(study: Study) -> list[Run]:
    return [run for kind in RUN_KINDS if (run := latest_default_run(study, kind))]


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
