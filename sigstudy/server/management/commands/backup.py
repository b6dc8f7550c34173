from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.utils import timezone

from sigstudy.server.backup import describe_counts, write_backup
from sigstudy.server.commands import DatabaseCommand
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Study


class Command(DatabaseCommand):
    help = "Write all studies and users to one file. Safe while sigstudy is running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            type=Path,
            nargs="?",
            default=Path(),
            metavar="FILE",
            help="the file to write, or a folder for a dated file (default: this folder)",
        )

    def handle(self, path: Path, **options: Any) -> None:
        if path.is_dir():
            path /= f"sigstudy-{timezone.now():%Y%m%d-%H%M%S}.zip"
        if path.resolve().is_relative_to(settings.DATA_DIR):
            raise CommandError("Keep backups outside the data folder, where an erasure must leave no copy.")
        counts = write_backup(path)
        for study in Study.objects.all():
            audit(study, None, "backup")
        self.stdout.write(f"Wrote {describe_counts(counts)} to {path}")
