"""Waking workers through Celery.

A message carries nothing: it tells one worker to look in the database, which holds what is to do and in
what order. So a message may be lost or delivered twice, and a broker that is down only delays work.
"""

import logging

from django.db import transaction

logger = logging.getLogger(__name__)

MAX_MESSAGES = 32  # a worker that was woken goes on until nothing is left


def wake_workers(jobs: int) -> None:
    transaction.on_commit(lambda: send_wake_ups(min(jobs, MAX_MESSAGES)))


def send_wake_ups(count: int) -> bool:
    """Says whether the broker took them."""
    from sigstudy.celery import WAKE_UP, app  # Celery is slow to import, and most commands never send

    try:
        for _ in range(count):
            app.send_task(WAKE_UP, retry=False, ignore_result=True)
    except Exception as error:
        logger.warning("The broker is out of reach, so work starts a few seconds late: %s", error)
        return False
    return True
