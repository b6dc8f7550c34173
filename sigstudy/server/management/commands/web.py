import threading
from argparse import ArgumentParser
from typing import Any

from django.db import connections

from sigstudy.runs.duties import scrub_between_changes, start_duty
from sigstudy.server.address import Address, add_address_arguments
from sigstudy.server.backup_schedule import keep_backing_up
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.http import answer_requests
from sigstudy.server.processes import report_ready
from sigstudy.server.welcome import Welcome
from sigstudy.studies.scrubbing import scrub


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
        threading.Thread(target=keep_backing_up, daemon=True).start()
        start_duty(scrub_between_changes, threading.Event())  # the workers may have other data folders
        answer_requests(address)
