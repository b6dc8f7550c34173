import os
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connections
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from sigstudy.parent import as_parent
from sigstudy.server.address import Address, add_address_arguments
from sigstudy.server.backup_schedule import keep_backing_up
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.processes import report_ready
from sigstudy.server.welcome import Welcome
from sigstudy.studies.scrubbing import scrub

_TO_STDERR = {"class": "logging.StreamHandler", "formatter": "generic"}  # where `serve` looks for a cause


class Command(DatabaseCommand):
    help = "Migrate, then run the web server and the automatic backups, without workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, host: str, port: int, verbosity: int, **options: Any) -> None:
        address = Address.claim(host, port)
        scrub()
        if verbosity:
            address.when_listening(Welcome(address.url).greet)
        address.when_listening(report_ready)
        connections.close_all()
        # Granian answers requests in other processes, so a backup in this one slows no page.
        threading.Thread(target=keep_backing_up, daemon=True).start()
        os.environ |= as_parent()
        Granian(
            "sigstudy.wsgi:warm_application",
            factory=True,
            address=str(address.ip),
            port=port,
            interface=Interfaces.WSGI,
            workers=settings.WEB_PROCESSES,
            blocking_threads=3,  # fewer would stall behind an upload and an export; more fight for the GIL
            respawn_failed_workers=True,
            workers_kill_timeout=2,
            log_level=LogLevels.error,
            log_dictconfig={"handlers": {"console": _TO_STDERR, "access": _TO_STDERR}},
        ).serve()
