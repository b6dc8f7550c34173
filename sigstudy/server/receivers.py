"""What a removal does to automatic backups, and what a new connection needs."""

import logging
from collections.abc import Collection

from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

from sigstudy.server.backup_folder import delete_purged
from sigstudy.server.backup_schedule import request_backup
from sigstudy.server.models import Purge
from sigstudy.studies import signals

logger = logging.getLogger(__name__)


@receiver(signals.purging)
def purge_backups(subject_ids: Collection[int] | None, **_: object) -> None:
    Purge.objects.create(subject_ids=subject_ids and sorted(subject_ids))
    transaction.on_commit(_replace_purged)


def _replace_purged() -> None:
    try:
        if delete_purged():
            request_backup()
    except OSError as error:  # the schedule tries again, and shows the cause
        logger.warning("Removed data is not yet cleared from the automatic backups: %s", error)


@receiver(connection_created)
def prepare_connection(connection: BaseDatabaseWrapper, **_: object) -> None:
    if connection.vendor == "postgresql":
        from sigstudy.server.postgresql import replace_unstorable_characters

        replace_unstorable_characters(connection.connection)
