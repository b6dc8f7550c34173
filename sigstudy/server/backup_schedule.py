"""When the web server makes a backup. Files in the data folder carry requests and outcomes to the pages."""

import logging
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import connections
from django.utils import timezone
from filelock import FileLock

from sigstudy.runs.models import Job
from sigstudy.server.backup_folder import Backup, add_backup, delete_purged, past_backups
from sigstudy.studies.models import AuditEntry, StoredSignature
from sigstudy.studies.scrubbing import erased_within

_LOOK_SECONDS = 10
_PATIENCE_SECONDS = 300  # with busy workers or a scrub, and after a failure

logger = logging.getLogger(__name__)


def request_backup() -> None:
    if settings.BACKUP_DAYS:
        _note("requested").touch()


def backup_is_coming() -> bool:
    return _note("requested").exists() or _note("under-way").exists()


def last_failure() -> str:
    """Empty once a later backup has succeeded."""
    with suppress(FileNotFoundError):
        return _note("failed").read_text(encoding="utf-8") or "The disk is full."
    return ""


def is_due() -> bool:
    if not (settings.BACKUP_DAYS and StoredSignature.objects.exists()):
        return False
    if last_failure() or not (backups := past_backups()):
        return True
    last = backups[0]
    # Soon, since a laptop is shut after the session; but a large study must not be backed up all the time.
    after_a_change = timedelta(seconds=min(60 + last.size / 1e6, 3600))
    return timezone.now() - last.begun >= (after_a_change if changed_since(last) else timedelta(days=1))


def changed_since(backup: Backup) -> bool:
    return AuditEntry.objects.filter(at__gt=backup.begun).exclude(action="backup").exists()


def keep_backing_up() -> None:
    """Never returns."""
    idle_at = retry_at = time.monotonic()
    while True:
        try:
            now = time.monotonic()
            if not Job.objects.filter(state=Job.State.RUNNING).exists():
                idle_at = now
            look_after_backups(may_begin=now >= retry_at and not 0 < now - idle_at < _PATIENCE_SECONDS)
        except Exception as error:  # the schedule must go on once the cause has passed
            logger.error("The automatic backup failed: %s", error)
            with suppress(OSError):
                _note("failed").write_text(str(error), encoding="utf-8")
            retry_at = time.monotonic() + _PATIENCE_SECONDS
        connections.close_all()
        _wait_for_request(_LOOK_SECONDS)


def look_after_backups(may_begin: bool = True) -> None:
    """A requested backup begins in any case, but none gets in the way of a fresh erasure's scrub."""
    if erased_within(_PATIENCE_SECONDS):
        delete_purged()
        return
    with FileLock(settings.DATA_DIR / "backup-schedule.lock", mode=0o600):
        try:
            requested = _note("requested").exists()
            if requested:
                _note("requested").replace(_note("under-way"))
            delete_purged()
            if requested or (may_begin and is_due()):
                _note("under-way").touch()
                add_backup()
            if requested or may_begin:
                _note("failed").unlink(missing_ok=True)
        finally:
            _note("under-way").unlink(missing_ok=True)


def _wait_for_request(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    time.sleep(1)  # backups are named by the second
    while time.monotonic() < deadline and not _note("requested").exists():
        time.sleep(0.25)


def _note(state: str) -> Path:
    return settings.DATA_DIR / f"backup.{state}"
