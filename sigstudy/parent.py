"""No process that sigstudy starts outlives the one that started it, however that one ends."""

import os
import threading
import time
from contextlib import suppress

GRACE_SECONDS = 3  # between asking a process to stop and killing it
_PARENT = "SIGSTUDY_PARENT_PID"  # not `getppid`: on Windows, a launcher stands between the two


def as_parent() -> dict[str, str]:
    """What the environment of this process's children needs for `stop_with_parent`."""
    return {_PARENT: str(os.getpid())}


def stop_with_parent(pid: int | None = None) -> None:
    """Does nothing in a process that sigstudy did not start."""
    if pid := pid or int(os.environ.pop(_PARENT, 0)):
        threading.Thread(target=_stop_after, args=[pid], daemon=True).start()


def _stop_after(pid: int) -> None:
    """It polls, because on Windows a thread that waits on stdin blocks the import of SciPy."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while parent.is_running() and (psutil.WINDOWS or parent.status() != psutil.STATUS_ZOMBIE):
            time.sleep(0.25)
    psutil.Process().terminate()
    time.sleep(GRACE_SECONDS)
    os._exit(1)
