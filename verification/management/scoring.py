"""Share a plan's subjects among processes."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from importlib import import_module

from sigstudy.pen import Signature
from verification import methods
from verification.management.corpus import Corpus
from verification.methods.protocols import Plan, Task

_TASKS_AHEAD = 16


def load_kernels() -> None:
    """For a worker to do while the files are being read."""
    import_module("verification.methods.evaluation")
    methods.align([0, 1], [0, 1])


def score_plan(plan: Plan, corpus: Corpus, matcher: str, pool: Executor) -> Iterator[methods.Scores]:
    waiting: deque[Future[methods.Scores]] = deque()
    for task in plan.tasks:
        waiting.append(pool.submit(_score, task, {id: corpus.stored(id) for id in task.ids}, matcher))
        if len(waiting) > _TASKS_AHEAD:
            yield waiting.popleft().result()
    yield from (future.result() for future in waiting)


def _score(task: Task, stored: dict[int, bytes], matcher: str) -> methods.Scores:
    return methods.score_task(task, lambda id: Signature.from_bytes(stored[id]), [matcher])[matcher]
