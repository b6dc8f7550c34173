"""The automatic backups on disk: which there are, and which of them must go."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from sigstudy.server.backup import DAMAGE, delete_drafts, read_column, write_backup
from sigstudy.server.models import Installation, Purge
from sigstudy.studies.rewriting import database_bytes

_MOMENT = "%Y%m%d-%H%M%S"


@dataclass(frozen=True, order=True)
class Backup:
    begun: datetime
    path: Path
    size: int


def automatic_backups() -> list[Backup]:
    """The newest first. Those from before another folder was set are in the default one."""
    prefix = _prefix()
    found = (
        Backup(datetime.strptime(path.stem, prefix + _MOMENT).replace(tzinfo=UTC), path, path.stat().st_size)
        for folder in _folders()
        for path in folder.glob(f"{prefix}{'[0-9]' * 8}-{'[0-9]' * 6}.zip")
    )
    return sorted(found, reverse=True)


def add_backup() -> None:
    """Raises OSError."""
    if not settings.BACKUP_DIR.parent.is_dir():
        raise OSError(f"There is no folder {settings.BACKUP_DIR.parent}. Is its drive connected?")
    settings.BACKUP_DIR.mkdir(mode=0o700, exist_ok=True)
    # The draft, its named copy, and room for the study to go on.
    if shutil.disk_usage(settings.BACKUP_DIR).free < (needed := 3 * database_bytes()):
        raise OSError(f"It needs {filesizeformat(needed)} of free space in {settings.BACKUP_DIR}.")
    write_backup(settings.BACKUP_DIR / f"{_prefix()}{timezone.now():{_MOMENT}}.zip")
    if not delete_purged():  # an erasure may have come meanwhile
        _rotate()


def delete_purged() -> bool:
    """Deletes the backups that hold what has been removed since. Says whether there were any."""
    purges = list(Purge.objects.all())
    purged = [backup for backup in automatic_backups() if purges and _holds_removed(backup.path, purges)]
    _delete(purged)
    for folder in _folders():
        delete_drafts(folder)
    return bool(purged)


def _holds_removed(path: Path, purges: list[Purge]) -> bool:
    try:
        known, subjects = read_column(path, "server.purge", "key"), read_column(path, "studies.subject", "id")
    except DAMAGE:
        return True
    later = (purge.subject_ids for purge in purges if str(purge.key) not in known)
    return any(ids is None or not subjects.isdisjoint(ids) for ids in later)


def _rotate() -> None:
    """Keeps the two newest, and the last of each of the latest days on which one was made."""
    backups = automatic_backups()
    last_of_day = {timezone.localdate(backup.begun): backup for backup in reversed(backups)}
    kept = {*backups[:2], *list(last_of_day.values())[-settings.BACKUP_DAYS :]}
    _delete(set(backups) - kept)


def _delete(backups: Iterable[Backup]) -> None:
    """Each is tried, also after a failure: Windows refuses to delete one that is being downloaded."""
    with ExitStack() as deletions:
        for backup in backups:
            deletions.callback(backup.path.unlink, missing_ok=True)


def _folders() -> set[Path]:
    return {settings.BACKUP_DIR, settings.UPGRADE_COPIES_DIR}


def _prefix() -> str:
    return f"sigstudy-auto-{Installation.own_name()}-"
