"""A worker process: its heartbeat, and its care for work that others abandoned."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.db.models.functions import Now

from sigstudy.runs.broker import send_wake_ups
from sigstudy.runs.duties import scrub_between_changes, start_duty
from sigstudy.runs.jobs import release, run_next_job
from sigstudy.runs.models import Job, Worker

JOB_TIME_LIMIT = timedelta(minutes=30)

logger = logging.getLogger(__name__)


def live_workers() -> QuerySet[Worker]:
    # The database's clock, because workers may be on machines whose clocks disagree.
    return Worker.objects.filter(seen_at__gt=Now() - settings.WORKER_TIMEOUT)


def require_writable_database() -> None:
    """Raises the database's error. With a full disk, workers can't even record a failure."""
    Worker.objects.create(name=uuid.uuid4().hex, seen_at=Now() - settings.WORKER_TIMEOUT).delete()
    # PostgreSQL fills table by table.
    Job.objects.filter(state=Job.State.RUNNING).update(state=Job.State.RUNNING)


def recover_abandoned_jobs() -> None:
    running = Job.objects.filter(state=Job.State.RUNNING).select_related("run__study")
    for job in running.exclude(worker__in=live_workers().values("name")):
        release(job, "The worker stopped while it was doing this.")
    Worker.objects.filter(seen_at__lt=Now() - timedelta(days=1)).delete()


class LocalWorker:
    def __init__(self) -> None:
        self.name = uuid.uuid4().hex
        self.stopping = threading.Event()
        self._busy = threading.Lock()
        self._job_began = 0.0

    @contextmanager
    def on_duty(self) -> Iterator[None]:
        self._report_alive()
        start_duty(self._keep_watch, self.stopping)
        start_duty(scrub_between_changes, self.stopping)
        try:
            yield
        finally:
            self.stopping.set()
            Worker.objects.filter(name=self.name).delete()

    def stop(self, in_a_task: bool = False) -> None:
        """For a signal handler. A busy worker finishes its job; Celery would keep an idle one polling."""
        self.stopping.set()
        if not self._busy.locked() and not in_a_task:
            raise SystemExit

    def drain(self) -> None:
        """Runs jobs until none is queued."""
        self._job_began = time.monotonic()
        with self._busy:
            while not self.stopping.is_set() and run_next_job(self.name):
                self._job_began = time.monotonic()
            scrub_between_changes()

    def _report_alive(self) -> None:
        if not Worker.objects.filter(name=self.name).update(seen_at=Now()):
            Worker.objects.create(name=self.name, host=socket.gethostname(), seen_at=Now())

    def _keep_watch(self) -> None:
        self._report_alive()
        recover_abandoned_jobs()
        self._check_own_work()

    def _check_own_work(self) -> None:
        if not self._busy.acquire(blocking=False):
            if time.monotonic() - self._job_began > JOB_TIME_LIMIT.total_seconds():
                logger.error("A job has passed the time limit, so this worker stops")
                os._exit(1)  # a compiled kernel cannot be interrupted
            return
        try:
            # Left over if the disk was too full even to record the failure.
            for job in Job.objects.filter(state=Job.State.RUNNING, worker=self.name):
                release(job, "The disk is full or the database is out of reach.", blame_items=False)
        finally:
            self._busy.release()
        # Idle beside queued work: its message was lost.
        if Job.objects.filter(state=Job.State.QUEUED).exists() and not send_wake_ups(1):
            threading.Thread(target=self._drain_unwoken, daemon=True).start()

    def _drain_unwoken(self) -> None:
        with closing(connection):
            self.drain()


this_worker = LocalWorker()
