"""A whole evaluation of a dataset. Workers take the same three steps: plan, score each subject, tabulate."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from sigstudy.cores import map_on_cores
from sigstudy.pen.dataset import Dataset, require_dataset
from sigstudy.pen.errors import first_few
from sigstudy.pen.signature import Signature
from sigstudy.pen.tasks import OTHER_TASK, SIGNATURE, in_task_order, tidy_task
from verification import methods
from verification.methods.catalogue import DEFAULT_MATCHER, MATCHERS
from verification.methods.protocols import Design, Plan, Record, Task, default_design, plan
from verification.methods.scores import Scores
from verification.methods.tables import (
    COLUMNS,
    joined,
    not_enrolled_table,
    reference_table,
    score_table,
    summary_tables,
)

_SENT_UNCOMPRESSED = 500  # signatures; for an ordinary subject, compressing costs more than it saves


@dataclass(frozen=True, eq=False)
class Evaluated:
    """`tables` maps each exported file's name, less `.csv`, to its DataFrame."""

    design: Design
    tables: dict[str, pd.DataFrame] = field(repr=False)


def evaluate(
    dataset: Dataset,
    matcher: str | Sequence[str] = DEFAULT_MATCHER,
    protocol: str | None = None,
    *,
    task: str = SIGNATURE,
    references: int | None = None,
    trials: int = Design.trials,
    seed: int = 0,
    xy_only: bool = False,
    fixed_frame: bool = True,
    ageing: bool = False,
    processes: int = 1,
    progress: Callable[[Sequence[Task]], Iterable[Task]] = iter,
) -> Evaluated:
    """Scores and error rates of one of `MATCHERS`, or of several. Rates are fractions.

    Only the recordings of one `task` take part, as references, tests and impostors.
    The protocol and the number of references follow from the data unless they are given; the other options
    are those of `Design`. With more `processes`, a script must guard its top level with
    `if __name__ == "__main__"`. `progress` wraps the subjects, as `tqdm` does. Raises ValueError if nobody
    can be enrolled.

    >>> evaluate(load("cohort.zip"), protocol="cross-session").tables["verification_rates"]
    """
    require_dataset(dataset)
    matchers = [matcher] if isinstance(matcher, str) else list(matcher)
    if unknown := [name for name in matchers if name not in MATCHERS]:
        raise ValueError(f"Unknown matcher {unknown[0]!r}: choose from {', '.join(MATCHERS)}.")
    task, tasks = tidy_task(task), in_task_order(dataset.table.task.unique())
    if tasks and task not in tasks:
        raise ValueError(
            f"No recording is of the task “{task}”. Choose one with --task (in Python, task=…): "
            f"{first_few(tasks)}."
        )
    chosen = {
        "task": task,
        "trials": trials,
        "seed": seed,
        "xy_only": xy_only,
        "fixed_frame": fixed_frame,
        "ageing": ageing,
    }
    planned = plan_for(dataset.table, protocol=protocol, references=references, **chosen)
    if not planned.tasks:
        raise ValueError(_why_nobody(planned))
    work = ((each, _Loader(dataset, each.ids)) for each in progress(planned.tasks))
    scored = list(map_on_cores(partial(_score, matchers=matchers), work, processes))

    files = dict(zip(dataset.table.id, dataset.table.file, strict=True))
    by_matcher = {name: [each[name] for each in scored] for name in matchers}
    summaries = [summary_tables(name, parts.copy, planned.design) for name, parts in by_matcher.items()]
    trials_of = {name: Scores.combine(part.select() for part in parts) for name, parts in by_matcher.items()}
    tables = {name: joined(each[name] for each in summaries) for name in COLUMNS} | {
        "verification_not_enrolled": not_enrolled_table(planned.not_enrolled),
        "scores": joined(score_table(name, scores, files) for name, scores in trials_of.items()),
        "references": reference_table(trials_of[matchers[0]], files),
    }
    return Evaluated(planned.design, {name: table.assign(task=task) for name, table in tables.items()})


def plan_for(table: pd.DataFrame, **chosen: Any) -> Plan:
    """For a dataset's table. A field of `Design` that is not chosen, or is None, follows from the data."""
    chosen = {name: value for name, value in chosen.items() if value is not None}
    records = _records(table[table.task == chosen.get("task", SIGNATURE)])
    return plan(records, replace(default_design(records, chosen.get("protocol")), **chosen))


def leaving_out_other_tasks(table: pd.DataFrame, task: str) -> pd.DataFrame:
    """A dataset's table, as the record of what an evaluation of `task` took."""
    others = (table.task != task) & (table.left_out == "")
    return table.assign(left_out=table.left_out.mask(others, OTHER_TASK))


def _records(table: pd.DataFrame) -> list[Record]:
    """A session counts by its place in the whole study, so that a missed visit does not shift later ones."""
    sessions = table.loc[table.genuine, ["subject", "session", "wave"]].drop_duplicates(
        ["subject", "session"]
    )
    # Someone who took the sessions in an order of their own fills the same places in that order.
    sessions["place"] = sessions.sort_values(["subject", "wave"]).wave.to_numpy()
    used = table[table.left_out == ""].merge(sessions.drop(columns="wave"), "left", ["subject", "session"])
    rows = used.assign(
        place=used.place.where(used.genuine, used.session_order).astype(int),
        position=used.groupby(["subject", "session", "genuine"]).cumcount(),
    )[["id", "subject", "genuine", "place", "position", "elapsed_days"]]
    return [
        Record._make([*row, None if math.isnan(day) else day]) for *row, day in rows.itertuples(False, None)
    ]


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


def _score(work: tuple[Task, Callable[[int], Signature]], matchers: list[str]) -> dict[str, Scores]:
    return methods.score_task(*work, matchers)


def _why_nobody(planned: Plan) -> str:
    example = "".join(
        f": {subject}, for one, {why}" for subject, why in list(planned.not_enrolled.items())[:1]
    )
    return (
        f"Nobody could be enrolled under the {planned.design.protocol} protocol{example}. "
        "Try another --protocol or fewer --references."
    )
