"""Backups that move between SQLite and PostgreSQL, and between releases.

A backup is a zip: `manifest.json`, and a file of JSON lines for each table. The manifest names the migrations
that the database had. A restore builds that very schema, loads the rows, and then migrates like any upgrade.
"""

import base64
import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice, starmap
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import CommandError
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from django.utils.crypto import salted_hmac
from filelock import FileLock, Timeout

from sigstudy import __version__
from sigstudy.server.database import accept_what_sqlite_does, is_own_app, migrate, refuse_unknown_migrations
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Study

FORMAT = 1
MANIFEST = "manifest.json"
TRANSIENT = {"runs.worker", "runs.cachedpage", "studies.lastsubmit"}  # every other table is kept
_ROWS_AT_ONCE = 200
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError)

Migrations = set[tuple[str, str]]
Table = type[models.Model]


def write_backup(path: Path) -> dict[str, int]:
    """Returns the rows written, by table. The file gets its name only once it is whole."""
    with drafted_backup(path.parent) as (unnamed, counts), _naming():
        draft = _draft_in(path.parent)
        try:
            with draft.open("wb") as file:
                draft.chmod(0o600)
                shutil.copyfileobj(unnamed, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return counts


@contextmanager
def drafted_backup(folder: Path) -> Iterator[tuple[IO[bytes], dict[str, int]]]:
    """A whole backup and its counts, in a file without a name, which vanishes however this process ends."""
    with tempfile.TemporaryFile(dir=folder) as file:
        with _snapshot(), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            applied = set(MigrationExecutor(connection).loader.applied_migrations)
            tables = {table._meta.label_lower: _write_table(archive, table) for table in _tables(applied)}
            manifest = {
                "format": FORMAT,
                "version": __version__,
                "written": timezone.now().isoformat(),
                "migrations": sorted(migration for migration in applied if is_own_app(migration[0])),
                "tables": tables,
            }
            archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        file.seek(0)
        yield file, {name: table["rows"] for name, table in tables.items()}


def delete_draft(folder: Path) -> None:
    """That of a backup which was killed after its last row, while it was being copied to its name."""
    with suppress(Timeout), _naming(timeout=0):
        _draft_in(folder).unlink(missing_ok=True)


def _draft_in(folder: Path) -> Path:
    """Always the same for one installation, so that its next backup replaces a draft that was left."""
    mark = salted_hmac("sigstudy.draft", bytes(settings.DATA_DIR), algorithm="sha256").hexdigest()
    return folder / f"sigstudy-{mark[:8]}.partial"


def _naming(timeout: float = -1) -> FileLock:
    return FileLock(settings.DATA_DIR / "backup.lock", timeout=timeout, mode=0o600)


def is_empty() -> bool:
    return not (User.objects.exists() or Study.objects.exists())


def log_backup(user: User | None, detail: str = "") -> None:
    for study in Study.objects.all():
        audit(study, user, "backup", detail)


def read_column(path: Path, table: str, column: str) -> set[Any]:
    """Its values in a backup. Raises one of DAMAGE."""
    with zipfile.ZipFile(path) as archive, archive.open(f"{table}.jsonl") as lines:
        index = json.loads(archive.read(MANIFEST))["tables"][table]["columns"].index(column)
        return {json.loads(line)[index] for line in lines}


def restore_backup(path: Path) -> dict[str, int]:
    """Into an up-to-date database without users or studies. All rows are loaded, or none."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT:
                raise CommandError(
                    "This backup was written by a newer sigstudy. Upgrade sigstudy to open it."
                )
            applied = _migrate_back_to({(app, name) for app, name in manifest["migrations"]})
            tables = _tables(applied)
            accept_what_sqlite_does(tables)
            with transaction.atomic():
                for table in tables:
                    _load_table(archive, table, manifest["tables"][table._meta.label_lower])
    except DAMAGE as error:
        raise CommandError(f"{path} is damaged, or is not a sigstudy backup ({error}).") from error
    finally:
        migrate()
    return {name: table["rows"] for name, table in manifest["tables"].items()}


def describe_counts(rows: dict[str, int]) -> str:
    named = {"users": "auth.user", "studies": "studies.study", "signatures": "studies.storedsignature"}
    return ", ".join(f"{noun} ({rows[table]:,})" for noun, table in named.items())


def _migrate_back_to(wanted: Migrations) -> Migrations:
    executor = MigrationExecutor(connection)
    refuse_unknown_migrations(executor, wanted)
    own_apps = sorted(filter(is_own_app, executor.loader.migrated_apps))
    executor.migrate(
        [(app, max((name for owner, name in wanted if owner == app), default=None)) for app in own_apps]
    )
    return set(MigrationExecutor(connection).loader.applied_migrations)


def _tables(applied: Migrations) -> list[Table]:
    """The models as those migrations left them."""
    loader = MigrationExecutor(connection).loader
    state = loader.project_state([node for node in applied if node in loader.graph.nodes])
    return [
        table
        for table in state.apps.get_models(include_auto_created=True)
        if table._meta.label_lower == "auth.user"
        or (is_own_app(table._meta.app_label) and table._meta.label_lower not in TRANSIENT)
    ]


@contextmanager
def _snapshot() -> Iterator[None]:
    """One consistent view of the database, which does not hold up writers."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_table(archive: zipfile.ZipFile, table: Table) -> dict[str, Any]:
    columns = [field.attname for field in table._meta.concrete_fields]
    rows = 0
    with archive.open(f"{table._meta.label_lower}.jsonl", "w", force_zip64=True) as stream:
        for row in table._default_manager.order_by("pk").values_list(*columns).iterator(_ROWS_AT_ONCE):
            stream.write(json.dumps(row, default=_as_text).encode() + b"\n")
            rows += 1
    return {"columns": columns, "rows": rows, "last_id": _last_id(table)}


def _as_text(value: Any) -> str:
    """In the forms that each field's `to_python` reads back."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _load_table(archive: zipfile.ZipFile, table: Table, described: dict[str, Any]) -> None:
    by_column = {field.attname: field for field in table._meta.concrete_fields}
    fields = [by_column[column] for column in described["columns"]]
    name, columns = table._meta.db_table, ", ".join(f'"{field.column}"' for field in fields)
    # Not `bulk_create`, which casts each value to the width that its field had when it was declared.
    insert = f'INSERT INTO "{name}" ({columns}) VALUES ({", ".join(["%s"] * len(fields))})'
    with connection.cursor() as cursor, archive.open(f"{table._meta.label_lower}.jsonl") as lines:
        cursor.execute(f'DELETE FROM "{name}"')  # what an installation without studies holds of itself
        while rows := [zip(fields, json.loads(line), strict=True) for line in islice(lines, _ROWS_AT_ONCE)]:
            cursor.executemany(insert, [list(starmap(_as_stored, row)) for row in rows])
    if described["last_id"]:
        _set_last_id(table, described["last_id"])


def _as_stored(field: "models.Field[Any, Any]", value: Any) -> Any:
    return field.get_db_prep_save(field.to_python(value), connection)


# Stored results name signatures by id, so the id of one that was deleted must never be given out again.
def _last_id(table: Table) -> int | None:
    if table._meta.auto_field is None:
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table._meta.db_table])
        else:
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [table._meta.db_table]
            )
        return cursor.fetchone()[0]


def _set_last_id(table: Table, last_id: int) -> None:
    name = table._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, last_id])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [name, last_id])
