"""Share a plan's subjects among processes."""

from collections.abc import Iterator
from concurrent.futures import Executor
from importlib import import_module

from sigstudy.cores import map_lazily
from sigstudy.pen import Signature
from verification import methods
from verification.management.corpus import Corpus
from verification.methods.protocols import Plan, Task


def load_kernels() -> None:
    """For a worker to do while the files are being read."""
    import_module("verification.methods.evaluation")
    methods.align([0, 1], [0, 1])


def score_plan(plan: Plan, corpus: Corpus, matcher: str, pool: Executor) -> Iterator[methods.Scores]:
    work = ((task, {id: corpus.stored(id) for id in task.ids}, matcher) for task in plan.tasks)
    return map_lazily(pool, _score, work)


def _score(work: tuple[Task, dict[int, bytes], str]) -> methods.Scores:
    task, stored, matcher = work
    return methods.score_task(task, lambda id: Signature.from_bytes(stored[id]), [matcher])[matcher]
