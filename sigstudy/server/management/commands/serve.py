import signal
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connections

from sigstudy.server.address import add_address_arguments, require_free_port
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.processes import Child, stop_all
from sigstudy.studies.scrubbing import scrub


class Command(DatabaseCommand):
    help = "Migrate, then run the web server and workers until interrupted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add a synthetic study to explore")
        add_address_arguments(parser)

    def handle(self, demo: bool, host: str, port: int, **options: Any) -> None:
        require_free_port(host, port)
        scrub()  # before the workers, which would wait for the lock
        connections.close_all()
        signals: list[int] = []  # noted rather than raised, so that a second Ctrl+C can't break off stopping
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, frame: signals.append(number))
        children = [Child("web", "--host", host, "--port", str(port))]
        try:
            if demo:
                children.append(Child("demo", restart=False))
            children += [Child("worker", quiet=True) for _ in range(settings.WORKERS)]
            while not signals:
                for child in children:
                    child.keep_alive()
                time.sleep(0.2)
        finally:
            stop_all(children)
