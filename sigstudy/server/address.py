"""Where the web server listens."""

import socket
import threading
import time
from argparse import ArgumentParser
from collections.abc import Callable

from django.core.management.base import CommandError


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s, this machine only")


def require_free_port(host: str, port: int) -> None:
    """Granian would quietly share a port with another Granian. One that is just stopping gets a moment."""
    deadline = time.monotonic() + 3
    while True:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            return socket.create_server((host, port), family=family).close()
        except (OSError, OverflowError) as error:
            if time.monotonic() > deadline:
                raise CommandError(f"Cannot listen there: {error}. Choose another with --port.") from None
            time.sleep(0.1)


def when_listening(host: str, port: int, action: Callable[[], None]) -> None:
    def wait() -> None:
        while True:
            try:
                socket.create_connection((host, port)).close()
            except OSError:
                time.sleep(0.05)
            else:
                return action()

    threading.Thread(target=wait, daemon=True).start()
