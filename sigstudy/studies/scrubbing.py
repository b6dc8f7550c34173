"""Leaving no copy of removed subjects in the data folder."""

import logging
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection, transaction
from filelock import FileLock, Timeout

logger = logging.getLogger(__name__)


def note_scrub_needed() -> None:
    """In the removing transaction. A marker file tells the workers, and outlives a kill."""
    _marker().touch()
    transaction.on_commit(_mark_again)


def scrub() -> None:
    with _lock():
        if _marker().exists():
            _scrub()


def scrub_if_pending() -> None:
    if _marker().exists():
        with suppress(Timeout), _lock().acquire(blocking=False):
            _scrub()


def _mark_again() -> None:
    """A scrub that began before the commit may have missed the removal, and taken the marker."""
    with _lock():
        _marker().touch()


def _scrub() -> None:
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
        _marker().unlink(missing_ok=True)


def _marker() -> Path:
    return Path(settings.DATA_DIR) / "scrub.pending"


def _lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "scrub.lock", mode=0o600)
