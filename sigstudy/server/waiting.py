"""Getting a study's background work done from a command, with no server running."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.conf import settings
from django.core.management.base import CommandError
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from sigstudy.runs.models import Run
from sigstudy.runs.workers import this_worker
from sigstudy.server.processes import Child, stop_all
from sigstudy.studies.models import Study


@contextmanager
def local_workers() -> Iterator[list[Child]]:
    workers = [Child("worker") for _ in range(settings.WORKERS)]
    try:
        yield workers
    finally:
        stop_all(workers)


def work_until_done(study: Study, workers: list[Child] | None = None) -> None:
    """Shows progress until the study has no active run. Raises CommandError if one of them fails.

    Pass `local_workers()` to keep the same workers over several calls. With SIGSTUDY_WORKERS=0, the work is
    done in this process.
    """
    active = study.runs.filter(state=Run.State.ACTIVE).defer("summary", "settings").order_by("pk")
    if not active.exists():
        return
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    bars: dict[int, TaskID] = {}
    with (
        local_workers() if workers is None else nullcontext(workers) as running,
        Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as progress,
    ):
        while runs := list(active.all()):
            for run in runs:
                if run.pk not in bars:
                    bars[run.pk] = progress.add_task("")
                description = f"{run.title}: {run.activity}"
                progress.update(
                    bars[run.pk], description=description, completed=run.items_done, total=run.items_total
                )
            for worker in running:
                worker.keep_alive()
            if not running:
                this_worker.drain()
            time.sleep(0.1)
        for run in study.runs.filter(pk__in=bars):
            progress.update(bars[run.pk], description=f"{run.title}: {run.state}", completed=run.items_done)
    if failed := study.runs.filter(pk__in=bars, state=Run.State.FAILED):
        raise CommandError("\n".join(f"{run.title} failed: {run.error}" for run in failed))
