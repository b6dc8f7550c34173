"""Getting a study's background work done from a command, with no server running."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.conf import settings
from django.core.management.base import CommandError
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from sigstudy.runs.models import Run
from sigstudy.runs.workers import live_workers, recover_abandoned_jobs, require_writable_database, this_worker
from sigstudy.server.processes import Child, stop_all
from sigstudy.studies.models import Study


@contextmanager
def local_workers() -> Iterator[list[Child]]:
    workers = [Child("worker", quiet=True) for _ in range(settings.WORKERS)]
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
    bars = _Bars()
    with local_workers() if workers is None else nullcontext(workers) as running, bars:
        while runs := list(active.all()):
            bars.show(runs)
            for worker in running:
                worker.keep_alive()
            if bars.stalled or not live_workers().exists():
                require_writable_database()
            if not running:
                recover_abandoned_jobs()
                this_worker.drain()
            time.sleep(0.1)
        bars.show([])
    if failed := study.runs.filter(pk__in=bars.seen, state=Run.State.FAILED):
        raise CommandError("\n".join(f"{run.title} failed: {run.error}" for run in failed))


class _Bars(Progress):
    """A bar for each active run, and a line for each that has ended."""

    def __init__(self) -> None:
        label = TextColumn("{task.description}", markup=False)
        columns = label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        super().__init__(*columns, console=Console(stderr=True), refresh_per_second=4, transient=True)
        self.seen: set[int] = set()
        self._bars: dict[int, TaskID] = {}
        self._shown, self._moved_at = list[tuple[int, str, int]](), time.monotonic()

    @property
    def stalled(self) -> bool:
        return time.monotonic() - self._moved_at > settings.WORKER_TIMEOUT.total_seconds()

    def show(self, active: list[Run]) -> None:
        if (now := [(run.pk, run.activity, run.items_done) for run in active]) != self._shown:
            self._shown, self._moved_at = now, time.monotonic()
        for run_id in self._bars.keys() - {run.pk for run in active}:
            self.remove_task(self._bars.pop(run_id))
            if run := Run.objects.filter(pk=run_id).first():
                self.console.print(f"{run.title}: {run.state}", markup=False, highlight=False)
        for run in active:
            if run.pk not in self._bars:
                self._bars[run.pk] = self.add_task("")
                self.seen.add(run.pk)
            label = f"{run.title}: {run.activity}"
            self.update(
                self._bars[run.pk], description=label, completed=run.items_done, total=run.items_total
            )
