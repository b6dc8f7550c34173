"""Leaving no copy of erased rows in the data folder."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection
from filelock import FileLock, Timeout

from sigstudy.server.database import automatic_backups

logger = logging.getLogger(__name__)


@contextmanager
def scrubbing_afterwards() -> Iterator[None]:
    """Around an erasure. A marker file outlives a kill or a busy database, and a worker then finishes."""
    with _lock():
        _marker().touch()
        yield
        _scrub()


def scrub_if_pending() -> None:
    if _marker().exists():
        with suppress(Timeout), _lock().acquire(blocking=False):
            _scrub()


def _scrub() -> None:
    shutil.rmtree(automatic_backups(), ignore_errors=True)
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
