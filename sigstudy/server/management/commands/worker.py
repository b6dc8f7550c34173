import os
import socket
import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import worker_ready, worker_shutting_down
from celery.worker.state import active_requests
from django.core.management.base import CommandError

from sigstudy.celery import WAKE_UP, app
from sigstudy.runs.workers import live_workers, this_worker
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.processes import report_ready


@app.task(name=WAKE_UP)
def work() -> None:
    this_worker.drain()


class Command(DatabaseCommand):
    help = "Run one Celery worker, on one core. Start as many as you have cores, on any machines."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="only check that a worker is alive on this host"
        )

    def handle(self, check: bool, **options: Any) -> None:
        if check:
            if not live_workers().filter(host=socket.gethostname()).exists():
                raise CommandError("No worker is alive on this host.")
            return
        if hasattr(os, "nice"):
            os.nice(10)  # pages come first
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        warnings.filterwarnings("ignore", category=SecurityWarning)  # it advises an option that we don't have
        worker_shutting_down.connect(lambda **_: this_worker.stop(bool(active_requests)), weak=False)
        worker_ready.connect(lambda **_: report_ready(), weak=False)
        with this_worker.on_duty():
            # A process each, not a forking pool: the same on every system, and each can be killed alone.
            worker = app.Worker(
                pool_cls="solo",
                quiet=True,
                redirect_stdouts=False,
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
            )
            worker.blueprint.start(worker)  # `worker.start` would log a failure, and then exit with 0
