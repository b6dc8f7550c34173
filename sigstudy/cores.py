"""Sharing work among the machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_TASKS_AHEAD = 16


def worker_count() -> int:
    """How many processes compute side by side. Capped, because each takes a few hundred megabytes."""
    return int(os.environ.get("SIGSTUDY_WORKERS") or min(os.cpu_count() or 1, 8))


def map_lazily(pool: Executor, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`pool.map`, which before Python 3.14 would hold all of `items` in memory at once."""
    waiting: deque[Future[Result]] = deque()
    for item in items:
        waiting.append(pool.submit(function, item))
        if len(waiting) > _TASKS_AHEAD:
            yield waiting.popleft().result()
    yield from (future.result() for future in waiting)
