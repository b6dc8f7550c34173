from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from sigstudy.server.backup import describe_counts, is_empty, restore_backup
from sigstudy.server.commands import DatabaseCommand
from sigstudy.server.models import Installation


class Command(DatabaseCommand):
    help = "Load a backup into an installation that has no users or studies, on SQLite or PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="FILE", help="a file written by `sigstudy backup`")

    def handle(self, path: Path, **options: Any) -> None:
        if not is_empty():
            raise CommandError(
                "This installation already has users or studies, and a restore never overwrites. "
                "Point SIGSTUDY_DATA_DIR or DATABASE_URL at an empty one."
            )
        counts = restore_backup(path)
        Installation.take_new_name()
        self.stdout.write(f"Restored {describe_counts(counts)}.")
