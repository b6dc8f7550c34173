from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connections
from django.urls import reverse
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from sigstudy.accounts.links import first_administrator, setup_token
from sigstudy.server.address import add_address_arguments, require_free_port, when_listening
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.processes import stop_with_parent
from sigstudy.studies.scrubbing import scrub


class Command(DatabaseCommand):
    help = "Migrate, then run the web server without workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, host: str, port: int, **options: Any) -> None:
        stop_with_parent()
        require_free_port(host, port)
        scrub()
        url = settings.PUBLIC_URL or f"http://127.0.0.1:{port}"
        greeting = f"sigstudy is running at {url}/\nData folder: {settings.DATA_DIR}"
        reverse("health")  # imports every view, once, before the processes fork
        if not first_administrator():
            greeting += f"\n\nOpen this one-time link to create the administrator:\n{url}"
            greeting += reverse("accounts:setup", args=[setup_token()])
        connections.close_all()
        server = Granian(
            "sigstudy.wsgi:warm_application",
            factory=True,
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            workers=settings.WEB_PROCESSES,
            blocking_threads=3,  # fewer would stall behind an upload and an export; more fight for the GIL
            respawn_failed_workers=True,
            workers_kill_timeout=2,
            log_level=LogLevels.error,
        )
        when_listening(host, port, lambda: print(greeting, flush=True))
        server.serve()
