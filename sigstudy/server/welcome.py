"""Showing the way in to whoever has started the server."""

import os
import sys
import webbrowser
from contextlib import suppress

from django.conf import settings
from django.urls import reverse
from django.utils.html import format_html

from sigstudy.accounts.links import first_administrator, setup_token

_WAY_BACK = """\
To get back in, open {url}/ while this runs. Ctrl+C stops it, and `sigstudy serve` starts it again
with all your studies. If you forget your password: sigstudy changepassword {name}"""


class Welcome:
    def __init__(self, url: str) -> None:
        self.url, self.administrator = url, first_administrator()

    @property
    def _setup_link(self) -> str:
        return self.url + reverse("accounts:setup", args=[setup_token()])

    def greet(self, way_back: bool = False) -> None:
        parts = [
            f"sigstudy is running at {self.url}/\nData folder: {settings.DATA_DIR}\n"
            f"Automatic backups: {settings.BACKUP_DIR if settings.BACKUP_DAYS else 'off'}"
        ]
        if way_back:
            parts.append(_WAY_BACK.format(url=self.url, name=self.administrator or "NAME"))
        if not self.administrator:
            parts.append(f"Create the administrator at this one-time link:\n{self._setup_link}")
        with suppress(OSError):  # nobody is reading, but the browser can still open
            print("\n\n".join(parts), flush=True)

    def open_browser(self) -> None:
        """Not on a lab server, nor without a screen, where a text browser would take over the terminal."""
        has_screen = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}
        if has_screen and not settings.PUBLIC_URL:
            webbrowser.open(f"{self.url}/" if self.administrator else self._private_redirect(), new=2)

    def _private_redirect(self) -> str:
        """Other users of this machine can read a browser's command line, so the link goes in a file."""
        page = '<meta http-equiv="refresh" content="0;url={0}"><a href="{0}">Open sigstudy</a>'
        path = settings.DATA_DIR / "first-start.html"
        path.write_text(format_html(page, self._setup_link), encoding="utf-8")
        return path.as_uri()
