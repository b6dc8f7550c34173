"""Migrating the database safely."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

# Their tables hold logins, lockouts and permissions, which a backup leaves out. Users are kept.
_LIBRARY_APPS = {"auth", "axes", "contenttypes", "sessions"}


def is_own_app(label: str) -> bool:
    return label not in _LIBRARY_APPS


def migrate() -> Path | None:
    """Brings the database up to date. Returns the copy made first, if a SQLite database had to change."""
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        refuse_unknown_migrations(executor, set(executor.loader.applied_migrations))
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return None
        copy = (
            _copy_sqlite() if connection.vendor == "sqlite" and executor.loader.applied_migrations else None
        )
        call_command("migrate", verbosity=0, skip_checks=True)
        accept_what_sqlite_does(apps.get_models())
        return copy


def accept_what_sqlite_does(tables: Iterable[type[models.Model]]) -> None:
    if connection.vendor == "postgresql":
        from sigstudy.server.postgresql import widen_columns

        widen_columns(tables)


def refuse_unknown_migrations(executor: MigrationExecutor, applied: set[tuple[str, str]]) -> None:
    if any(is_own_app(app) for app, _ in applied - set(executor.loader.disk_migrations)):
        raise CommandError("This data was written by a newer sigstudy. Upgrade sigstudy to open it.")


def _copy_sqlite() -> Path:
    settings.UPGRADE_COPIES_DIR.mkdir(exist_ok=True)
    path = settings.UPGRADE_COPIES_DIR / f"before-migration-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)
    return path
