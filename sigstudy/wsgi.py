import os
import threading

from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application

from sigstudy.studies.extensions import WARM_UPS, call_each

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sigstudy.settings")
application = get_wsgi_application()


def warm_application() -> WSGIHandler:
    """For each process of the server, which calls this once it has forked."""
    threading.Thread(target=call_each, args=[WARM_UPS], daemon=True).start()
    return application
