"""Leaving no copy of removed subjects in the data folder. Marker files ask for it, and outlive a kill."""

import logging
import shutil
import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection, transaction
from filelock import FileLock, Timeout

logger = logging.getLogger(__name__)

_ERASED, _UNDONE = "scrub.pending", "scrub-undone.pending"
_LARGEST_QUICK_REWRITE = 200_000_000  # bytes of a SQLite database, which is locked while it is rewritten


def note_erasure() -> None:
    """In the removing transaction."""
    _mark(_ERASED)


def note_undoing(subject_ids: Collection[int]) -> None:
    """In the transaction that removes subjects who were there by mistake."""
    _mark(_UNDONE)
    transaction.on_commit(lambda: _delete_upgrade_copies_with(subject_ids))


def scrub() -> None:
    """Whatever is pending, however long it takes."""
    with _lock():
        if _marker(_ERASED).exists() or _marker(_UNDONE).exists():
            _scrub()


def scrub_if_pending() -> None:
    """An undo is no reason to lock a large database, so there it waits for the next `scrub`."""
    if _marker(_ERASED).exists() or (_marker(_UNDONE).exists() and not _would_lock_for_long()):
        with suppress(Timeout), _lock().acquire(blocking=False):
            _scrub()


def _mark(name: str) -> None:
    def mark_again() -> None:
        """A scrub that began before the commit may have missed the removal, and taken the marker."""
        with _lock():
            _marker(name).touch()

    _marker(name).touch()
    transaction.on_commit(mark_again)


def _would_lock_for_long() -> bool:
    if connection.vendor != "sqlite":
        return False
    with connection.cursor() as cursor:
        size = cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        return size.fetchone()[0] > _LARGEST_QUICK_REWRITE


def _delete_upgrade_copies_with(subject_ids: Collection[int]) -> None:
    """Or with staged files, which may be theirs."""
    staged = "SELECT 1 FROM uploads_stagedfile UNION ALL SELECT 1 FROM uploads_chunk LIMIT 1"
    for path in settings.UPGRADE_COPIES_DIR.glob("before-migration*.sqlite3"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as copy:
            held = {pk for (pk,) in copy.execute("SELECT id FROM studies_subject")}
            if held.isdisjoint(subject_ids) and not copy.execute(staged).fetchall():
                continue
        path.unlink(missing_ok=True)


def _scrub() -> None:
    if _marker(_ERASED).exists():
        shutil.rmtree(settings.UPGRADE_COPIES_DIR, ignore_errors=True)
    for upload in Path(settings.FILE_UPLOAD_TEMP_DIR).iterdir():  # left by a server that was killed
        with suppress(OSError):
            upload.unlink()
    if connection.in_atomic_block:  # neither database can vacuum there
        return
    try:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")  # `secure_delete` misses the copies that splitting a page leaves
            if (
                connection.vendor == "sqlite"
                and cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            ):
                raise OperationalError("a reader holds on to the write-ahead log")
    except OperationalError as error:
        logger.warning("Erased data is not yet cleared from the database's files: %s", error)
    else:
        for name in (_ERASED, _UNDONE):
            _marker(name).unlink(missing_ok=True)


def _marker(name: str) -> Path:
    return Path(settings.DATA_DIR) / name


def _lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "scrub.lock", mode=0o600)
