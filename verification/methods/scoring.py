"""Carry out a plan. Each subject's task is independent of the others, so workers can share them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from sigstudy.pen.signature import Signature
from verification.methods.catalogue import DEFAULT_MATCHER
from verification.methods.matchers import Matcher, get_matcher, total
from verification.methods.pairs import Pairs
from verification.methods.protocols import Task
from verification.methods.scores import ROW, Scores
from verification.methods.workspace import Workspace


def score_task(
    task: Task,
    load: Callable[[int], Signature],
    matchers: Iterable[str] = (DEFAULT_MATCHER,),
    pairs: Pairs | None = None,
    known: Mapping[str, Scores] | None = None,
) -> dict[str, Scores]:
    """Each matcher's scores. `load` is called at most once an id, and only where something new needs it.

    `pairs` gains the newly aligned pairs. Scores in `known` are taken over, so they must come from the same
    VERSION, `xy_only` and `fixed_frame`.
    """
    workspace = Workspace(load, pairs, xy_only=task.design.xy_only, fixed_frame=task.design.fixed_frame)
    return {name: _scores(task, workspace, get_matcher(name), (known or {}).get(name)) for name in matchers}


def _scores(task: Task, workspace: Workspace, matcher: Matcher, known: Scores | None) -> Scores:
    # Trials with the same references, as a fixed template's are, share one enrolment and its scores.
    wanted: dict[tuple[int, ...], set[int]] = defaultdict(set)
    scores: dict[tuple[int, ...], dict[int, float]] = defaultdict(dict)
    for trial in task.trials:
        wanted[trial.template.references].update(*task.tested(trial).values())
    for template, id, _, score in known or ():
        scores[template.references][id] = score
    for references, questioned in wanted.items():
        if ids := sorted(questioned - scores[references].keys()):
            scores[references].update(
                zip(ids, total(matcher(workspace, references, ids)).tolist(), strict=True)
            )
    rows = [
        (place, id, kind, scores[trial.template.references][id])
        for place, trial in enumerate(task.trials)
        for kind, group in task.tested(trial).items()
        for id in group
    ]
    return Scores([trial.template for trial in task.trials], np.array(rows, ROW))
