"""A whole evaluation of a dataset. Workers take the same steps: plan, score each subject, tabulate."""

import os
import pickle
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from sigstudy.cores import map_on_cores
from sigstudy.pen.dataset import Dataset, require_dataset
from sigstudy.pen.errors import first_few
from sigstudy.pen.reading import read_file
from sigstudy.pen.signature import Signature
from sigstudy.pen.tasks import SIGNATURE, in_task_order, tidy_task
from verification import methods
from verification.methods.catalogue import DEFAULT_MATCHER, LISTED, TIME_LIMIT, fallback_threshold
from verification.methods.comparison_lists import plan_listed
from verification.methods.groups import facts_of
from verification.methods.list_files import Comparison, read_list
from verification.methods.listings import PAPER_TABLES, listed_table, reference_table, score_table
from verification.methods.matchers import by_name
from verification.methods.planning import plan_for
from verification.methods.protocols import Design, Plan, Task
from verification.methods.score_drift import drift_tables
from verification.methods.scores import Scores
from verification.methods.tables import difference_table, joined, not_enrolled_table, summary_tables
from verification.methods.updating import score_updates, thresholds_for_updates

_SENT_UNCOMPRESSED = 500  # signatures; for an ordinary subject, compressing costs more than it saves

PathLike = str | os.PathLike[str]
Load = Callable[[int], Signature]


class MissingScores(UserWarning):
    """A matcher failed to give some of its scores."""


@dataclass(frozen=True, eq=False)
class Evaluated:
    """`tables` maps each exported file's name, less `.csv`, to its DataFrame."""

    design: Design
    tables: dict[str, pd.DataFrame] = field(repr=False)


def evaluate(
    dataset: Dataset,
    matcher: Any = DEFAULT_MATCHER,
    protocol: str | None = None,
    *,
    task: str = SIGNATURE,
    references: int | None = None,
    trials: int = Design.trials,
    seed: int = 0,
    enrol: Sequence[str] = (),
    test: Sequence[str] = (),
    comparisons: PathLike | None = None,
    truth: PathLike | None = None,
    xy_only: bool = False,
    fixed_frame: bool = True,
    dimensions: int = Design.dimensions,
    ageing: bool = False,
    measures: pd.DataFrame | None = None,
    time_limit: float = TIME_LIMIT,
    processes: int = 1,
    progress: Callable[[Sequence[Task]], Iterable[Task]] = iter,
) -> Evaluated:
    """Scores and error rates, as fractions, of one matcher, a list of them, or a dict that names them.

    A matcher is one of these, and its score is higher when the signature is more likely genuine:

    - the name of a built-in or installed one, or `"module:name"`
    - a function of the references, a list of `Signature`, and a questioned `Signature`
    - an object or class with `enrol(references)` and `score(template, questioned)`

    A score that it fails to give within `time_limit` seconds counts as a rejection, with a warning.

    Only the recordings of one `task` take part. The protocol and the number of references follow from the
    data unless they are given. `enrol` and `test` choose sessions by label. `comparisons` is a file with
    lines of `reference… questioned label`, and `truth` one with the labels that those lack. With `ageing`,
    `measures` (an `id` and a column for each) are related to the fall in score. The other options are those
    of `Design`.

    With more `processes`, a script must guard its top level with `if __name__ == "__main__"`. `progress`
    wraps the subjects, as `tqdm` does. Raises ValueError if nobody can be enrolled, or a matcher can't go on.

    >>> evaluate(load("cohort.zip"), protocol="cross-session").tables["verification_rates"]
    """
    require_dataset(dataset)
    matchers, task = by_name(matcher), tidy_task(task)
    if not time_limit > 0:
        raise ValueError("The time limit is a number of seconds above 0.")
    if measures is not None and not (ageing and "id" in measures):
        raise ValueError("measures needs ageing=True, and a column id, as lognormal_measures gives it.")
    chosen: dict[str, Any] = {"task": task, "trials": trials, "seed": seed, "ageing": ageing}
    chosen |= {"xy_only": xy_only, "fixed_frame": fixed_frame, "dimensions": dimensions}
    listed: list[Comparison] = []
    if comparisons is not None:
        if protocol not in (None, LISTED) or references or enrol or test or ageing:
            raise ValueError(
                "A list of comparisons is the whole protocol: it takes no other, "
                "and no references, sessions or ageing."
            )
        listed = read_list(dataset.table, _named_bytes(comparisons), _named_bytes(truth) if truth else None)
        planned = plan_listed(dataset.table, listed, Design(**chosen))
    elif truth or protocol == LISTED:
        raise ValueError("Give the list with --comparisons (in Python, comparisons=…).")
    else:
        _check_task(dataset.table, task)
        planned = plan_for(
            dataset.table, protocol=protocol, references=references, enrol=enrol, test=test, **chosen
        )
    if not planned.tasks:
        raise ValueError(f"{planned.why_nobody} Try another --protocol or fewer --references.")
    on_cores = partial(map_on_cores, processes=processes if _can_be_sent(matchers) else 1)
    parts = _scored(dataset, planned, matchers, time_limit, on_cores, progress)
    tables = _tabulated(dataset, planned, parts, listed, measures)
    for name, own in tables["missing_scores"].groupby("matcher", sort=False):
        count, cause = own.n_missing.sum(), own.cause.iloc[0]
        message = f"{name} failed to give {count:,} scores, which count as rejections: {cause}."
        warnings.warn(f"{message} See the table missing_scores.", MissingScores, stacklevel=2)
    return Evaluated(planned.design, {name: table.assign(task=task) for name, table in tables.items()})


def _named_bytes(path: PathLike) -> tuple[str, bytes]:
    return Path(path).name, read_file(os.fspath(path), os.fspath(path))


def _check_task(table: pd.DataFrame, task: str) -> None:
    tasks = in_task_order(table.task.unique())
    if tasks and task not in tasks:
        raise ValueError(
            f"No recording is of the task “{task}”. Choose one with --task (in Python, task=…): "
            f"{first_few(tasks)}."
        )


def _can_be_sent(matchers: dict[str, Any]) -> bool:
    """Another process can't rebuild a lambda, or what was defined in a notebook."""
    try:
        sent = pickle.dumps(matchers)
    except Exception:
        return False
    return b"__main__" not in sent or hasattr(sys.modules["__main__"], "__file__")


def _scored(
    dataset: Dataset,
    planned: Plan,
    matchers: dict[str, Any],
    time_limit: float,
    on_cores: Callable[..., Iterable[dict[str, Scores]]],
    progress: Callable[[Sequence[Task]], Iterable[Task]],
) -> dict[str, list[Scores]]:
    """By matcher, each subject's scores, and after those of all the subjects' updated templates."""
    work = ((each, _Loader(dataset, each.ids)) for each in progress(planned.tasks))
    scored = list(on_cores(partial(_score, matchers=matchers, time_limit=time_limit), work))
    thresholds = {
        name: thresholds_for_updates((each[name] for each in scored), fallback_threshold(name))
        for name in matchers
    }
    if any(thresholds.values()):
        known = (
            {
                name: (own[name], found[task.subject])
                for name, found in thresholds.items()
                if task.subject in found
            }
            for task, own in zip(planned.tasks, scored, strict=False)
        )
        updates = (
            (task, _Loader(dataset, task.ids), own) for task, own in zip(planned.tasks, known, strict=True)
        )
        scored += list(on_cores(partial(_update, matchers=matchers, time_limit=time_limit), updates))
    return {name: [each[name] for each in scored if name in each] for name in matchers}


def _score(work: tuple[Task, Load], matchers: dict[str, Any], time_limit: float) -> dict[str, Scores]:
    return methods.score_task(*work, matchers, time_limit=time_limit)


def _update(
    work: tuple[Task, Load, dict[str, tuple[Scores, float]]], matchers: dict[str, Any], time_limit: float
) -> dict[str, Scores]:
    (task, load, known), pairs = work, methods.Pairs()
    return {
        name: score_updates(scores, load, (name, matchers[name]), threshold, task.design, pairs, time_limit)
        for name, (scores, threshold) in known.items()
    }


def _tabulated(
    dataset: Dataset,
    planned: Plan,
    parts: dict[str, list[Scores]],
    listed: list[Comparison],
    measures: pd.DataFrame | None,
) -> dict[str, pd.DataFrame]:
    design, facts = planned.design, facts_of(dataset.table, dataset.variables.values())
    files = dict(zip(dataset.table.id, dataset.table.file, strict=True))
    trials = {name: Scores.combine(part.select() for part in own) for name, own in parts.items()}
    by_matcher = [
        summary_tables(name, own.copy, design, facts)
        | drift_tables(name, own, measures)
        | {"scores": score_table(name, trials[name], files)}
        | ({"listed_scores": listed_table(name, listed, own, files)} if listed else {})
        for name, own in parts.items()
    ]
    paper = parts.get("eigenspace", [Scores.combine([])])
    return {
        **{name: joined(each[name] for each in by_matcher) for name in by_matcher[0]},
        "matcher_differences": difference_table({name: own.copy for name, own in parts.items()}, design.seed),
        "verification_not_enrolled": not_enrolled_table(planned.not_enrolled),
        "references": reference_table(next(iter(trials.values())), files),
        **{name: joined(table(part, files) for part in paper) for name, table in PAPER_TABLES.items()},
    }


@dataclass(frozen=True)
class _Loader:
    """Reads a signature when it is asked for. Sent to another process, it takes those of `ids` along."""

    dataset: Dataset
    ids: set[int]

    def __call__(self, id: int) -> Signature:
        return self.dataset.signatures([id])[id]

    def __reduce__(self) -> tuple[object, ...]:
        compression = int(len(self.ids) > _SENT_UNCOMPRESSED)
        return partial, (_unpack, {id: self(id).to_bytes(compression) for id in self.ids})


def _unpack(packed: Mapping[int, bytes], id: int) -> Signature:
    return Signature.from_bytes(packed[id])
