"""Leaving no copy of removed subjects in the data folder. Marker files ask for it, and outlive a kill."""

import logging
import sqlite3
import time
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from filelock import FileLock, Timeout

from sigstudy.studies import signals
from sigstudy.studies.rewriting import Busy, database_bytes, rewriting_steps

logger = logging.getLogger(__name__)

_ERASED, _UNDONE = "scrub.pending", "scrub-undone.pending"
_STEPS_DONE, _FAILED = "scrub.done", "scrub.failed"
_LARGEST_QUICK_REWRITE = 200_000_000  # bytes of a database, which is locked while it is rewritten
_SECONDS_AFTER_FAILURE = 300  # a rewrite that fills the disk must not be tried without a pause
_UPGRADE_COPIES = "before-migration*.sqlite3"


def note_erasure() -> None:
    """In the removing transaction."""
    _mark(_ERASED)
    signals.purging.send(None, subject_ids=None)


def note_undoing(subject_ids: Collection[int]) -> None:
    """In the transaction that removes subjects who were there by mistake."""
    _mark(_UNDONE)
    signals.purging.send(None, subject_ids=subject_ids)
    transaction.on_commit(lambda: _delete_upgrade_copies_with(subject_ids))


def note_removed_values() -> None:
    """In the transaction that removes a variable. Backups stay, since nobody was erased."""
    _mark(_UNDONE)


def scrub() -> None:
    """Whatever is pending, however long it takes. `scrub_if_pending` finishes what has to wait."""
    with _lock():
        if _marker(_ERASED).exists() or _marker(_UNDONE).exists():
            _scrub()


def scrub_if_pending() -> None:
    """An undo is no reason to lock a large database, so there it waits for the next `scrub`."""
    if _marked_within(_FAILED, _SECONDS_AFTER_FAILURE):
        return
    if _marker(_ERASED).exists() or (_marker(_UNDONE).exists() and _is_quick()):
        with suppress(Timeout), _lock().acquire(blocking=False):
            _scrub()


def erased_within(seconds: float) -> bool:
    """And not yet scrubbed."""
    return _marked_within(_ERASED, seconds)


def unfinished_erasure() -> str:
    """Why erased data is still in the database's files. Empty if none is."""
    if not _marker(_ERASED).exists():
        return ""
    with suppress(FileNotFoundError):
        return f"Clearing it failed, and is tried again. {_marker(_FAILED).read_text(encoding='utf-8')}"
    return "It is cleared as soon as no backup or other long reader is in the way."


def _marked_within(name: str, seconds: float) -> bool:
    with suppress(FileNotFoundError):
        return abs(time.time() - _marker(name).stat().st_mtime) < seconds
    return False


def _mark(name: str) -> None:
    def mark_again() -> None:
        """A scrub that began before the commit may have missed the removal, and taken the marker."""
        with _lock():
            _marker(name).touch()
            _unmark(_STEPS_DONE, _FAILED)

    _marker(name).touch()
    _marker(_STEPS_DONE).write_bytes(b"")
    transaction.on_commit(mark_again)


def _is_quick() -> bool:
    return database_bytes() <= _LARGEST_QUICK_REWRITE


def _delete_upgrade_copies_with(subject_ids: Collection[int]) -> None:
    """Or with staged files, which may be theirs."""
    staged = "SELECT 1 FROM uploads_stagedfile UNION ALL SELECT 1 FROM uploads_chunk LIMIT 1"
    for path in settings.UPGRADE_COPIES_DIR.glob(_UPGRADE_COPIES):
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as copy:
            held = {pk for (pk,) in copy.execute("SELECT id FROM studies_subject")}
            if held.isdisjoint(subject_ids) and not copy.execute(staged).fetchall():
                continue
        path.unlink(missing_ok=True)


def _scrub() -> None:
    for upload in Path(settings.FILE_UPLOAD_TEMP_DIR).iterdir():  # left by a server that was killed
        with suppress(OSError):
            upload.unlink()
    try:
        if _marker(_ERASED).exists():
            for copy in settings.UPGRADE_COPIES_DIR.glob(f"{_UPGRADE_COPIES}*"):  # with their logs
                copy.unlink(missing_ok=True)
        if connection.in_atomic_block:  # neither database can vacuum there
            return
        _rewrite()
    except Busy:
        return
    except (DatabaseError, OSError) as error:
        logger.warning("Erased data is not yet cleared from the disk: %s", error)
        with suppress(OSError):
            _marker(_FAILED).write_text(str(error), encoding="utf-8")
    else:
        _unmark(_STEPS_DONE, _FAILED, _ERASED, _UNDONE)


def _rewrite() -> None:
    """Goes on where the last try stopped, so that waiting costs nothing."""
    with _marker(_STEPS_DONE).open("a+", encoding="ascii", buffering=1) as record:
        record.seek(0)
        done = record.read().splitlines()
        for name, step in rewriting_steps().items():
            if name not in done:
                step()
                record.write(f"{name}\n")


def _unmark(*names: str) -> None:
    for name in names:
        _marker(name).unlink(missing_ok=True)


def _marker(name: str) -> Path:
    return Path(settings.DATA_DIR) / name


def _lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "scrub.lock", mode=0o600)
