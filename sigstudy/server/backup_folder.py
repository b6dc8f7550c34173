"""The automatic backups on disk: which there are, and which of them must go."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from sigstudy.server.backup import DAMAGE, delete_draft, read_column, write_backup
from sigstudy.server.models import Installation, Purge
from sigstudy.studies.rewriting import database_bytes

_USED_FOLDERS = "backup.folders"
_MOMENT = "%Y%m%d-%H%M%S"
_NAME = re.compile(r"sigstudy-auto-(?P<maker>\w+)-(?P<begun>\d{8}-\d{6})\.zip")


@dataclass(frozen=True, order=True)
class Backup:
    begun: datetime
    path: Path
    size: int
    is_own: bool


def automatic_backups() -> list[Backup]:
    """This installation's, the newest first."""
    return sorted((backup for backup in _found() if backup.is_own), reverse=True)


def others_backups() -> list[Backup]:
    """Those of other installations in the same folders, which are never touched."""
    return sorted((backup for backup in _found() if not backup.is_own), reverse=True)


def past_backups() -> list[Backup]:
    """Without those that a wrong clock has put in the future, which would pass for the newest."""
    return [backup for backup in automatic_backups() if backup.begun <= timezone.now()]


def _found() -> Iterator[Backup]:
    """A restored installation inherits backups only in its data folder: its original may still be running."""
    own, lineage = Installation.own_name(), set(Installation.objects.values_list("name", flat=True))
    for folder in _folders():
        makers = lineage if folder == settings.DEFAULT_BACKUP_DIR else {own}
        for path in folder.glob("sigstudy-auto-*.zip"):
            if name := _NAME.fullmatch(path.name):
                with suppress(FileNotFoundError):  # another process has just deleted it
                    begun = datetime.strptime(name["begun"], _MOMENT).replace(tzinfo=UTC)
                    yield Backup(begun, path, path.stat().st_size, name["maker"] in makers)


def add_backup() -> None:
    """Raises OSError."""
    _require_folder()
    # The draft, its named copy, and room for the study to go on.
    if shutil.disk_usage(settings.BACKUP_DIR).free < (needed := 3 * database_bytes()):
        raise OSError(f"It needs {filesizeformat(needed)} of free space in {settings.BACKUP_DIR}.")
    name = f"sigstudy-auto-{Installation.own_name()}-{timezone.now():{_MOMENT}}.zip"
    write_backup(settings.BACKUP_DIR / name)
    if not delete_purged():  # an erasure may have come meanwhile
        _rotate()


def _require_folder() -> None:
    """One that was set is created only once. Missing later, it is probably on a drive that is away."""
    folder, used = settings.BACKUP_DIR, _used_folders()
    if not folder.is_dir() and (folder in used or folder.exists() or not folder.parent.is_dir()):
        raise OSError(
            f"There is no folder {folder}. Connect its drive, or create it. "
            "Until then, no erasure reaches the backups in it."
        )
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder not in (*used, settings.DEFAULT_BACKUP_DIR):
        with (settings.DATA_DIR / _USED_FOLDERS).open("ab") as record:
            record.write(bytes(folder) + b"\n")


def delete_purged() -> bool:
    """Deletes the backups that hold what has been removed since. Says whether there were any."""
    purges = list(Purge.objects.all())
    purged = [backup for backup in automatic_backups() if purges and _holds_removed(backup, purges)]
    _delete(purged)
    for folder in _folders():
        delete_draft(folder)
    return bool(purged)


def _holds_removed(backup: Backup, purges: list[Purge]) -> bool:
    try:
        known, subjects = _purges_and_subjects(backup)
    except (FileNotFoundError, *DAMAGE):
        return True
    later = (purge.subject_ids for purge in purges if str(purge.key) not in known)
    return any(ids is None or not subjects.isdisjoint(ids) for ids in later)


@lru_cache(maxsize=64)  # so that their disk can sleep
def _purges_and_subjects(backup: Backup) -> tuple[set[str], set[int]]:
    return read_column(backup.path, "server.purge", "key"), read_column(backup.path, "studies.subject", "id")


def _rotate() -> None:
    """Keeps the two newest, and the last of each of the latest days on which one was made."""
    backups = past_backups()
    last_of_day = {timezone.localdate(backup.begun): backup for backup in reversed(backups)}
    kept = {*backups[:2], *list(last_of_day.values())[-settings.BACKUP_DAYS :]}
    _delete(set(backups) - kept)


def _delete(backups: Iterable[Backup]) -> None:
    """Each is tried, also after a failure: Windows refuses to delete one that is being downloaded."""
    with ExitStack() as deletions:
        for backup in backups:
            deletions.callback(backup.path.unlink, missing_ok=True)


def _folders() -> set[Path]:
    """Those that were set earlier too, so that no backup escapes an erasure."""
    folders = {settings.BACKUP_DIR, settings.DEFAULT_BACKUP_DIR, *_used_folders()}
    return {folder for folder in folders if folder.is_dir()}


def _used_folders() -> list[Path]:
    with suppress(FileNotFoundError):
        return [
            Path(os.fsdecode(line)) for line in (settings.DATA_DIR / _USED_FOLDERS).read_bytes().splitlines()
        ]
    return []
