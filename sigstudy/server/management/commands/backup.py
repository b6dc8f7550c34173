import os
import shutil
import signal
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.utils import timezone

from sigstudy.server.backup import describe_counts, drafted_backup, is_empty, log_backup, write_backup
from sigstudy.server.commands import DatabaseCommand

_STANDARD_OUTPUT = "-"


class Command(DatabaseCommand):
    help = "Write all studies and users to one file. Safe while sigstudy is running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            default=".",
            metavar="FILE",
            help="a file, a folder for a dated file (default: this one), or - for standard output",
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        if options["path"] == _STANDARD_OUTPUT:
            self.stdout = self.stderr  # the news of an upgrade too
        return super().execute(*args, **options)

    def handle(self, path: str, **options: Any) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit("The backup was stopped."))  # so that it tidies up
        file = None if path == _STANDARD_OUTPUT else _file_for(path)
        if is_empty() and (file is None or file.exists()):
            raise CommandError(
                "This installation has no users or studies, and its backup must not replace a good one. "
                f"Is {settings.DATA_DIR} the right data folder? Check SIGSTUDY_DATA_DIR and DATABASE_URL."
            )
        counts = write_backup(file) if file else _write_to_standard_output()
        log_backup(None)
        self.stdout.write(f"Wrote {describe_counts(counts)} to {file or 'standard output'}")


def _write_to_standard_output() -> dict[str, int]:
    with drafted_backup(settings.FILE_UPLOAD_TEMP_DIR) as (file, counts):
        shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.flush()
    return counts


def _file_for(typed: str) -> Path:
    path = Path(typed)
    if path.is_dir() or typed.endswith(("/", os.sep)):
        path /= f"sigstudy-{timezone.now():%Y%m%d-%H%M%S}.zip"
    if not path.parent.is_dir():
        raise CommandError(f"There is no folder {path.parent}.")
    if path.resolve().is_relative_to(settings.DATA_DIR):
        raise CommandError("Keep backups outside the data folder, where an erasure must leave no copy.")
    return path
