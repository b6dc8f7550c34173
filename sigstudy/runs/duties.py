"""What long-lived processes do every few seconds, beside their work."""

import logging
import threading
from collections.abc import Callable

from django.conf import settings
from django.db import close_old_connections

from sigstudy.runs.kinds import kinds_that_change_data
from sigstudy.runs.models import Run
from sigstudy.studies.scrubbing import scrub_if_pending

logger = logging.getLogger(__name__)


def start_duty(duty: Callable[[], None], stopping: threading.Event) -> None:
    """In a thread of its own, so that a long one holds up no other."""

    def repeat() -> None:
        while True:
            try:
                close_old_connections()
                duty()
            except Exception as error:  # the duty must go on once the cause has passed
                logger.warning("The disk is full or the database is out of reach: %r", error)
            if stopping.wait(settings.WORKER_TIMEOUT.total_seconds() / 7):
                return

    threading.Thread(target=repeat, daemon=True).start()


def scrub_between_changes() -> None:
    """An undo removes in many steps, and one scrub after them serves all."""
    if not Run.objects.filter(kind__in=kinds_that_change_data(), state=Run.State.ACTIVE).exists():
        scrub_if_pending()
