"""The Celery app: Redis if REDIS_URL is set, else a folder of message files."""

import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sigstudy.settings")

app = Celery("sigstudy")
app.conf.update(
    task_default_queue="sigstudy",
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
    app.conf.broker_transport_options = {"socket_connect_timeout": 1, "max_retries": 0}
else:
    queue = str(settings.DATA_DIR / "queue")
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport = "sigstudy.runs.transport:Transport"
    app.conf.broker_transport_options = {
        "data_folder_in": queue,
        "data_folder_out": queue,
        "control_folder": queue,
        "polling_interval": 0.05,
    }

WAKE_UP = "sigstudy.work"  # the one task, which `sigstudy worker` defines
