"""Sharing work among the machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import TypeVar

from sigstudy import environment
from sigstudy.parent import stop_with_parent

Item = TypeVar("Item")
Result = TypeVar("Result")

_TASKS_AHEAD = 16
_DIED = (
    "A worker process died. It may have run out of memory or crashed; try one process (SIGSTUDY_WORKERS=1)."
)


def worker_count() -> int:
    """How many processes compute side by side. Capped, because each takes a few hundred megabytes."""
    return environment.count("SIGSTUDY_WORKERS", min(os.cpu_count() or 1, 8))


def map_on_cores(
    function: Callable[[Item], Result], items: Iterable[Item], processes: int
) -> Iterator[Result]:
    """In order, with few items in memory at once, which `Executor.map` only allows from Python 3.14.

    The first item is done here, so that kernels are compiled once and a small job starts no process.
    """
    remaining = iter(items)
    yield from map(function, remaining if processes < 2 else islice(remaining, 1))
    waiting: deque[Future[Result]] = deque()
    with ProcessPoolExecutor(
        max(processes, 1), initializer=stop_with_parent, initargs=(os.getpid(),)
    ) as pool:
        try:
            for item in remaining:
                waiting.append(pool.submit(function, item))
                if len(waiting) > _TASKS_AHEAD:
                    yield waiting.popleft().result()
            yield from (future.result() for future in waiting)
        except BrokenProcessPool as error:
            # Before Python 3.11.5, the pool would wait for ever to send the rest.
            pool._call_queue._reader.close()  # type: ignore[attr-defined]
            raise ChildProcessError(_DIED) from error
        finally:
            pool.shutdown(cancel_futures=True)  # after an error, the rest is not worth waiting for


def in_batches(items: Iterable[Item], size: int) -> list[list[Item]]:
    listed = list(items)
    return [listed[start : start + size] for start in range(0, len(listed), size)]
