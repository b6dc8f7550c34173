"""Where the web server listens, and the address at which users reach it."""

import socket
import threading
import time
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.core.management.base import CommandError


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s, this machine only")


@dataclass(frozen=True)
class Address:
    ip: IPv4Address | IPv6Address
    port: int

    @classmethod
    def claim(cls, host: str, port: int) -> "Address":
        """Raises CommandError unless a server can listen there and be reached."""
        if not 0 < port < 2**16:
            raise CommandError("--port must be from 1 to 65535.")
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise CommandError(f"--host {host} is no name or address of this machine: {error}") from None
        address = cls(min((ip_address(each[4][0]) for each in found), key=lambda ip: ip.version), port)
        if not settings.PUBLIC_URL and address._url_host not in settings.ALLOWED_HOSTS:
            raise CommandError(
                f"To serve other machines, set SIGSTUDY_URL to the address that users will type, "
                f"such as {address.url}. The manual's page on lab servers explains HTTPS."
            )
        address._require_free()
        return address

    @property
    def url(self) -> str:
        return settings.PUBLIC_URL or f"http://{self._url_host}:{self.port}"

    @property
    def _reachable_ip(self) -> str:
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(str(self.ip), str(self.ip))

    @property
    def _url_host(self) -> str:
        return self._reachable_ip if self.ip.version == 4 else f"[{self._reachable_ip}]"

    def _require_free(self) -> None:
        """Two Granians would quietly share a port. One that is just stopping gets a moment."""
        deadline = time.monotonic() + 4
        while True:
            try:
                family = socket.AF_INET if self.ip.version == 4 else socket.AF_INET6
                return socket.create_server((str(self.ip), self.port), family=family).close()
            except OSError as error:
                if time.monotonic() > deadline:
                    raise CommandError(
                        f"Cannot listen there: {error}. If sigstudy is running already, open {self.url}/ "
                        "in a browser. Otherwise choose another --port."
                    ) from None
                time.sleep(0.1)

    def when_listening(self, action: Callable[[], None]) -> None:
        def wait() -> None:
            while True:
                try:
                    socket.create_connection((self._reachable_ip, self.port), timeout=0.2).close()
                except OSError:
                    time.sleep(0.05)
                else:
                    return action()

        threading.Thread(target=wait, daemon=True).start()
