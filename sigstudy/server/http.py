"""The HTTP server: Granian, or on Windows Waitress.

Granian has only one process there too, and loads neither on Arm nor under Wine, where Windows is tested.
"""

import logging
import os
import pkgutil
import sys
import tempfile

from django.conf import settings

from sigstudy.parent import as_parent
from sigstudy.server.address import Address

_APPLICATION = "sigstudy.wsgi:warm_application"
_THREADS = 3  # in each process: fewer would stall behind an upload and an export; more fight for the GIL


def answer_requests(address: Address) -> None:
    """Until the process is stopped."""
    (_with_waitress if sys.platform == "win32" else _with_granian)(address)


def _with_granian(address: Address) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    to_stderr = {"class": "logging.StreamHandler", "formatter": "generic"}  # where `serve` looks for a cause
    os.environ |= as_parent()
    Granian(
        _APPLICATION,
        factory=True,
        address=str(address.ip),
        port=address.port,
        interface=Interfaces.WSGI,
        workers=settings.WEB_PROCESSES,
        blocking_threads=_THREADS,
        respawn_failed_workers=True,
        workers_kill_timeout=2,
        log_level=LogLevels.error,
        log_dictconfig={"handlers": {"console": to_stderr, "access": to_stderr}},
    ).serve()


def _with_waitress(address: Address) -> None:
    import waitress

    tempfile.tempdir = str(settings.FILE_UPLOAD_TEMP_DIR)  # it puts large requests and answers in files
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # or each page with many files would warn
    waitress.serve(
        pkgutil.resolve_name(_APPLICATION)(),
        host=str(address.ip),
        port=address.port,
        threads=_THREADS * settings.WEB_PROCESSES,
        max_request_body_size=settings.MAX_REQUEST_BYTES,
        recv_bytes=2**18,
        clear_untrusted_proxy_headers=False,  # the settings say whether there is a proxy to believe
    )
