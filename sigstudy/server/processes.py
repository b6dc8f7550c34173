"""Child processes that are restarted when they die, and never outlive their parent."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence

_SUPERVISED = "SIGSTUDY_SUPERVISED"
_GRACE_SECONDS = 3
_RESTART_PAUSE_SECONDS = 1

logger = logging.getLogger(__name__)


class Child:
    """A `sigstudy` command in a process group of its own."""

    def __init__(self, *arguments: str, restart: bool = True, quiet: bool = False) -> None:
        self.arguments, self.restart, self.quiet = arguments, restart, quiet
        self._start()

    def _start(self) -> None:
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "sigstudy", *self.arguments],
            stdin=subprocess.PIPE,  # closes when this process ends, however it ends
            stdout=subprocess.DEVNULL if self.quiet else None,  # errors still show
            env=os.environ | {_SUPERVISED: "1"},
            start_new_session=True,
        )

    def keep_alive(self) -> None:
        status = self.process.poll()
        if self.restart and status is not None and time.monotonic() - self.started > _RESTART_PAUSE_SECONDS:
            logger.warning(
                "`sigstudy %s` stopped with status %s, and is restarted", self.arguments[0], status
            )
            self.kill()
            self._start()

    def kill(self) -> None:
        """With any processes that it started."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self.process.kill()
            else:
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def stop_all(children: Sequence[Child]) -> None:
    running = [child for child in children if child.process.poll() is None]
    for child in running:
        child.process.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in running:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.process.wait(max(deadline - time.monotonic(), 0))
        child.kill()


def stop_with_parent() -> None:
    """In a child: shut down once the parent is gone."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    if os.environ.pop(_SUPERVISED, ""):
        threading.Thread(target=watch, daemon=True).start()
