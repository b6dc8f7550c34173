"""Carry out a plan. Each subject's task is independent of the others, so workers can share them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from sigstudy.cores import in_batches
from sigstudy.pen.signature import Signature
from verification.methods.catalogue import DEFAULT_MATCHER
from verification.methods.matchers import get_matcher, total
from verification.methods.pairs import Pairs
from verification.methods.protocols import Task
from verification.methods.scores import ROW, Scores
from verification.methods.workspace import Workspace

_QUESTIONED_AT_ONCE = 64

References = tuple[int, ...]
Found = dict[References, dict[int, float]]  # one matcher's scores, by the questioned signature's id


def score_task(
    task: Task,
    load: Callable[[int], Signature],
    matchers: Iterable[str] = (DEFAULT_MATCHER,),
    pairs: Pairs | None = None,
    known: Mapping[str, Scores] | None = None,
) -> dict[str, Scores]:
    """Each matcher's scores. `load` is called only where something new needs it, and seldom twice an id.

    `pairs` gains the newly aligned pairs. Scores in `known` are taken over, so they must come from the same
    VERSION, `xy_only` and `fixed_frame`.
    """
    workspace = Workspace(load, pairs, xy_only=task.design.xy_only, fixed_frame=task.design.fixed_frame)
    chosen = {name: get_matcher(name) for name in matchers}
    found = {name: _found_in((known or {}).get(name)) for name in chosen}
    for references, questioned in _batches(task):
        for name, matcher in chosen.items():
            scores = found[name][references]
            if ids := [id for id in questioned if id not in scores]:
                scores.update(zip(ids, total(matcher(workspace, references, ids)).tolist(), strict=True))
    return {name: _scores(task, found[name]) for name in chosen}


def _batches(task: Task) -> list[tuple[References, list[int]]]:
    """The work in the order of signing, so that the workspace needs only a few signatures at a time."""
    in_order = [*(record.id for record in task.genuine), *task.skilled, *task.random]
    places = {id: place for place, id in enumerate(in_order)}
    # Trials with the same references, as a fixed template's are, share their scores.
    wanted: dict[References, set[int]] = defaultdict(set)
    for trial in task.trials:
        wanted[trial.template.references].update(*task.tested(trial).values())
    batches = [
        (references, ids)
        for references, questioned in wanted.items()
        for ids in in_batches(sorted(questioned, key=places.__getitem__), _QUESTIONED_AT_ONCE)
    ]
    return sorted(batches, key=lambda batch: places[batch[1][0]])


def _found_in(known: Scores | None) -> Found:
    found: Found = defaultdict(dict)
    for template, id, _, score in known or ():
        found[template.references][id] = score
    return found


def _scores(task: Task, found: Found) -> Scores:
    rows = (
        (place, id, kind, found[trial.template.references][id])
        for place, trial in enumerate(task.trials)
        for kind, group in task.tested(trial).items()
        for id in group
    )
    return Scores([trial.template for trial in task.trials], np.fromiter(rows, ROW))
