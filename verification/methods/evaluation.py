"""Carry out a plan. Each subject's task is independent of the others, so workers can share them."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from sigstudy.pen.signature import Signature
from verification.methods.catalogue import DEFAULT_MATCHER, Kind
from verification.methods.matchers import Matcher, get_matcher, total
from verification.methods.paths import Paths
from verification.methods.protocols import Task
from verification.methods.scores import ROW, Scores
from verification.methods.workspace import Workspace


def score_task(
    task: Task,
    load: Callable[[int], Signature],
    matchers: Iterable[str] = (DEFAULT_MATCHER,),
    paths: Paths | None = None,
) -> dict[str, Scores]:
    """Each matcher's scores. `load` is called once for each of `task.ids`; `paths` gains new pairs."""
    workspace = Workspace(load, paths, xy_only=task.design.xy_only, fixed_frame=task.design.fixed_frame)
    templates = [trial.template for trial in task.trials]
    return {
        name: Scores(templates, np.concatenate(list(_rows(task, workspace, get_matcher(name)))))
        for name in matchers
    }


def _rows(task: Task, workspace: Workspace, matcher: Matcher) -> Iterator[np.ndarray]:
    # Trials with the same references, as a fixed template's are, share one enrolment.
    wanted: dict[tuple[int, ...], set[int]] = {}
    for template, genuine in task.trials:
        wanted.setdefault(template.references, {*task.skilled, *task.random}).update(genuine)
    scores = {}
    for references, questioned in wanted.items():
        ids = sorted(questioned)
        scores[references] = dict(zip(ids, total(matcher(workspace, references, ids)).tolist(), strict=True))
    for place, (template, genuine) in enumerate(task.trials):
        known = scores[template.references]
        groups = {Kind.GENUINE: genuine, Kind.SKILLED: task.skilled, Kind.RANDOM: task.random}
        yield np.array([(place, id, kind, known[id]) for kind, ids in groups.items() for id in ids], ROW)
