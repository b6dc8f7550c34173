import os
import threading

from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application

from sigstudy.parent import stop_with_parent
from sigstudy.studies.extensions import WARM_UPS, call_each

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sigstudy.settings")
application = get_wsgi_application()


def warm_application() -> WSGIHandler:
    """For each process of the server."""
    stop_with_parent()  # or it would keep the port
    threading.Thread(target=call_each, args=[WARM_UPS], daemon=True).start()
    return application
