"""The base of commands that use the database."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from sigstudy.runs.rules import catch_up_with_release
from sigstudy.server.database import migrate


class DatabaseCommand(BaseCommand):
    """Migrates first, so that any command can be the first one run, and names storage faults plainly."""

    requires_system_checks: list[str] = []
    migrates = True

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.migrates:
                if copy := migrate():
                    self.stdout.write(f"The database was upgraded. Its earlier state is in {copy}")
                catch_up_with_release()
            return super().execute(*args, **options)
        except OperationalError as error:
            raise CommandError(
                f"The database is out of reach or busy, or the disk is full: {error}"
            ) from error
        except OSError as error:
            raise CommandError(str(error)) from error
