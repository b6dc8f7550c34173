"""Child processes that are restarted when they die, unless they keep failing."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

import psutil
from django.core.management.base import CommandError

from sigstudy.parent import GRACE_SECONDS, as_parent

_SUPERVISED = "SIGSTUDY_SUPERVISED"
_READY = "sigstudy: ready\n"
_RESTART_PAUSE_SECONDS = 1
_SHORT_LIFE_SECONDS = 30
_MOST_FAILURES = 3  # in a row

logger = logging.getLogger(__name__)


class Child:
    """A `sigstudy` command whose errors are passed on. Ctrl+C reaches only its parent, which stops it."""

    def __init__(self, *arguments: str, restart: bool = True, quiet: bool = False) -> None:
        self.arguments, self.restart, self.quiet = arguments, restart, quiet
        self._failures = 0
        self._start()

    def _start(self) -> None:
        self._started, self._last_words = time.monotonic(), ""
        self.ready = False
        self.process = psutil.Popen(
            [sys.executable, "-P", "-m", "sigstudy", *self.arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL if self.quiet else None,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            env=os.environ | as_parent() | {_SUPERVISED: "1"},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._listener = threading.Thread(target=self._listen, args=[self.process], daemon=True)
        self._listener.start()

    def _listen(self, process: psutil.Popen) -> None:
        with process.stderr as lines:
            for line in lines:
                if line == _READY:
                    self.ready = True
                    continue
                self._last_words = line.strip().removeprefix("CommandError: ") or self._last_words
                with suppress(OSError, ValueError):  # a child would block on a pipe that nobody reads
                    sys.stderr.write(line)

    def keep_alive(self) -> None:
        """Raises CommandError once restarting has proved useless."""
        status, life = self.process.poll(), time.monotonic() - self._started
        if not self.restart or status is None or life < _RESTART_PAUSE_SECONDS:
            return
        self._listener.join(GRACE_SECONDS)
        # A crash at work does not count: tries of a job are capped, and no signature may stop the server.
        gave_up = status in (0, 1) and life < _SHORT_LIFE_SECONDS
        self._failures = self._failures + 1 if gave_up or not self.ready else 0
        stopped = f"`sigstudy {self.arguments[0]}` stopped with status {status}"
        if self._failures >= _MOST_FAILURES:
            raise CommandError(f"{stopped}, {self._failures} times in a row. {self._last_words}".strip())
        logger.warning("%s, and is restarted", stopped)
        self._start()

    def family(self) -> list[psutil.Process]:
        """With all that it has started."""
        with suppress(psutil.NoSuchProcess):
            return [self.process, *self.process.children(recursive=True)]
        return []


def stop_all(children: Sequence[Child]) -> None:
    running = [child for child in children if child.process.poll() is None]
    everyone = [process for child in running for process in child.family()]
    _send("terminate", (child.process for child in running))
    deadline = time.monotonic() + GRACE_SECONDS
    while time.monotonic() < deadline and any(child.process.poll() is None for child in running):
        time.sleep(0.01)
    _send("kill", everyone)
    for child in running:
        child.process.wait()


def _send(order: str, processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):  # it has just ended
            getattr(process, order)()


def report_ready() -> None:
    """In a child, once it has started up."""
    if os.environ.pop(_SUPERVISED, ""):
        sys.stderr.write(_READY)
