import signal
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connections

from sigstudy.server.address import Address, add_address_arguments
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.processes import Child, stop_all
from sigstudy.server.welcome import Welcome
from sigstudy.studies.scrubbing import scrub


class Command(DatabaseCommand):
    help = "Run the web server and workers until interrupted, and open a browser."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add a synthetic study to explore")
        parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
        add_address_arguments(parser)

    def handle(self, demo: bool, no_browser: bool, host: str, port: int, **options: Any) -> None:
        address = Address.claim(host, port)
        scrub()  # before the workers, which would wait for the lock
        welcome = Welcome(address.url)
        connections.close_all()

        def show_the_way() -> None:
            welcome.greet(way_back=True)
            if not no_browser:
                welcome.open_browser()

        signals: list[int] = []  # noted rather than raised, so that a second Ctrl+C can't break off stopping
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, frame: signals.append(number))
        children = [Child("web", "--host", str(address.ip), "--port", str(port), "--verbosity", "0")]
        address.when_listening(show_the_way)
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
