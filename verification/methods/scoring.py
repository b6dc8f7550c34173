"""Carry out a plan. Each subject's task is independent of the others, so workers can share them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from sigstudy.cores import in_batches
from sigstudy.pen.signature import Floats, Signature
from verification.methods.catalogue import DEFAULT_MATCHER, TIME_LIMIT, Kind
from verification.methods.matchers import BuiltIn, resolve, total
from verification.methods.own_matchers import Guarded
from verification.methods.pairs import Pairs
from verification.methods.paper_tables import PaperNotes
from verification.methods.protocols import Task, Template, Trial
from verification.methods.scores import ROW, Notes, Scores
from verification.methods.workspace import Workspace

_QUESTIONED_AT_ONCE = 64
_MOST_CAUSES = 3

References = tuple[int, ...]
Tested = Mapping[Kind, Sequence[int]]


class Scorer:
    """One matcher's scores for one subject, each worked out once."""

    def __init__(
        self, name: str, matcher: Any, workspace: Workspace, known: Scores | None, time_limit: float
    ) -> None:
        self._matcher, self._workspace = resolve(matcher), workspace
        self._guarded = (
            None if isinstance(self._matcher, BuiltIn) else Guarded(name, self._matcher, time_limit)
        )
        self.found: dict[References, dict[int, float]] = defaultdict(dict)
        for template, id, _, score in known or ():
            self.found[template.references][id] = score

    @property
    def is_built_in(self) -> bool:
        return self._guarded is None

    def score(
        self, references: References, questioned: Iterable[int], again: Iterable[int] = ()
    ) -> dict[int, dict[str, float]]:
        """Fills `found`. Returns the components of the scores of `again`, if the matcher has any."""
        found, explained = self.found[references], set(again) if self.is_built_in else set()
        if not (ids := [id for id in questioned if id not in found or id in explained]):
            return {}
        parts: dict[str, Floats] = {}
        if self._guarded:
            scores = self._guarded.scores(self._workspace, references, ids)
        else:
            scores = total(parts := self._matcher.components(self._workspace, references, ids))
        found.update(zip(ids, scores.tolist(), strict=True))
        places = ((place, id) for place, id in enumerate(ids) if id in explained)
        return {id: {name: float(part[place]) for name, part in parts.items()} for place, id in places}

    def collect(self, trials: Sequence[tuple[Template, Tested]], notes: Notes) -> Scores:
        rows = (
            (place, id, kind, self.found[template.references][id])
            for place, (template, tested) in enumerate(trials)
            for kind, group in tested.items()
            for id in group
        )
        if self._guarded and self._guarded.causes:
            notes = notes | {"causes": [list(cause) for cause in list(self._guarded.causes)[:_MOST_CAUSES]]}
        return Scores([template for template, _ in trials], np.fromiter(rows, ROW), notes)


def score_task(
    task: Task,
    load: Callable[[int], Signature],
    matchers: Iterable[str] | Mapping[str, Any] = (DEFAULT_MATCHER,),
    pairs: Pairs | None = None,
    known: Mapping[str, Scores] | None = None,
    time_limit: float = TIME_LIMIT,
) -> dict[str, Scores]:
    """Each matcher's scores. `load` is called only where something new needs it, and seldom twice an id.

    `matchers` are names, or a dict from names to matchers as `evaluate` takes them. `pairs` gains the newly
    aligned pairs. Scores in `known` are taken over, so they must come from the same VERSION and options.
    """
    workspace = Workspace(load, pairs, **task.design.options)
    given = matchers if isinstance(matchers, Mapping) else {name: name for name in matchers}
    trials, known = [(trial.template, task.tested(trial)) for trial in task.trials], known or {}
    done = {name: known[name] for name in given if name in known and _answers(known[name], trials)}
    scorers = {
        name: Scorer(name, each, workspace, known.get(name), time_limit)
        for name, each in given.items()
        if name not in done
    }
    fixed = [trial for trial in task.trials if trial.template.policy == "fixed"]
    ageing = {fixed[0].template.references: {id for trial in fixed for id in trial.genuine}} if fixed else {}
    components: dict[str, dict[int, dict[str, float]]] = {name: {} for name in scorers}
    paper = PaperNotes(task, workspace) if "eigenspace" in scorers else None
    wanted = _wanted(task)
    for references, questioned in _in_signing_order(task, wanted):
        for name, scorer in scorers.items():
            if scorer.is_built_in:
                components[name] |= scorer.score(references, questioned, ageing.get(references, ()))
        if paper:
            paper.note(references, questioned)
    # A template at a time, so that each is enrolled once.
    for scorer in (each for each in scorers.values() if not each.is_built_in):
        for references, ids in wanted.items():
            scorer.score(references, ids)

    notes = {name: _component_means(fixed, components[name]) for name in scorers}
    if paper:
        notes["eigenspace"] |= paper.finish()
    return {
        name: done[name] if name in done else scorers[name].collect(trials, notes[name]) for name in given
    }


def _answers(scores: Scores, trials: Sequence[tuple[Template, Tested]]) -> bool:
    """Whether they are of these very comparisons."""
    asked = ((id, kind) for _, tested in trials for kind, ids in tested.items() for id in ids)
    same_templates = scores.templates == [template for template, _ in trials]
    return same_templates and scores.rows[["questioned", "kind"]].tolist() == list(asked)


def _wanted(task: Task) -> dict[References, dict[int, None]]:
    """Trials with the same references, as a fixed template's are, share their scores."""
    wanted: dict[References, dict[int, None]] = defaultdict(dict)
    for trial in task.trials:
        for group in task.tested(trial).values():
            wanted[trial.template.references] |= dict.fromkeys(group)
    return wanted


def _in_signing_order(
    task: Task, wanted: dict[References, dict[int, None]]
) -> list[tuple[References, list[int]]]:
    """So that the workspace needs only a few signatures at a time."""
    places = {id: place for place, id in enumerate(task.ids_in_order)}
    batches = [
        (references, ids)
        for references, questioned in wanted.items()
        for ids in in_batches(sorted(questioned, key=places.__getitem__), _QUESTIONED_AT_ONCE)
    ]
    return sorted(batches, key=lambda batch: places[batch[1][0]])


def _component_means(fixed: Sequence[Trial], by_id: dict[int, dict[str, float]]) -> Notes:
    """Of the genuine scores against the fixed template, in its first tested session and in its last."""
    if len(fixed) < 2 or not by_id:
        return {}
    rows = []
    for name in by_id[fixed[0].genuine[0]]:
        first, last = (np.array([by_id[id][name] for id in trial.genuine]) for trial in (fixed[0], fixed[-1]))
        if np.isfinite(first).any() and np.isfinite(last).any():
            rows.append([name, float(np.nanmean(first)), float(np.nanmean(last))])
    return {"components": rows}
