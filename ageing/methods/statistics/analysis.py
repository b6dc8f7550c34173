"""The whole ageing analysis, from each recording's measures to corrected results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ageing.methods.statistics import eligibility, groups
from ageing.methods.statistics.choices import ChoiceError
from ageing.methods.statistics.comparisons import BETWEEN
from ageing.methods.statistics.inference import EXPLORATORY, PRIMARY, correct
from ageing.methods.statistics.inputs import completed
from ageing.methods.statistics.leaks import measured_here
from ageing.methods.statistics.one_task import OneTask
from ageing.methods.statistics.options import Options
from ageing.methods.statistics.plan import Plan
from ageing.methods.statistics.regression import ALIASED
from ageing.methods.statistics.results import TESTS, Analysis
from ageing.methods.statistics.visits import matches_filters, place_in_time
from sigstudy.pen.schedule import UNORDERED
from sigstudy.pen.tasks import OTHER_TASK, SIGNATURE
from sigstudy.pen.variables import Variable

_NEVER_PRIMARY = ("variability", "within_session")  # they check the measure, and are no planned outcome


def analyse(
    measures: pd.DataFrame,
    options: Options | None = None,
    *,
    variables: Mapping[str, Variable] | None = None,
    **choices: Any,
) -> Analysis:
    """Runs every statistic on each task's genuine recordings, and corrects all the p-values together.

    `choices` are fields of `Options`, such as `task`, `compare`, `adjust`, `where` and `primary`. One that
    the data does not allow raises ValueError. `variables`, as `Dataset.variables`, gives labels and kinds.

    `measures` is what `measure` returns, or a table made by hand. That needs `subject` and `session` (text),
    and may have: the keys of `PARAMETERS`; `task`; `signature` (an id); `order` of signing; `day` (of the
    session, from any origin that is fixed for the subject); `age` in years at the session; `sex`, `hand`,
    `device`, `rate_hz`, `unit`; and `fit` ("good", "poor" or "failed"). Any other column is a variable.

    >>> measures = measure(load("cohort.zip", "subjects.xlsx"))
    >>> analyse(measures, task="spiral", compare="group", adjust=["age", "sex"]).tables["comparisons"]
    """
    if not isinstance(measures, pd.DataFrame):
        raise TypeError(f"This takes the table that measure returns, not a {type(measures).__name__}.")
    return analyse_as_far_as_possible(
        measures, replace(options or Options(), **choices), variables or {}, True
    )


def analyse_as_far_as_possible(
    measures: pd.DataFrame, options: Options, variables: Mapping[str, Variable], strict: bool = False
) -> Analysis:
    """Unless `strict`, choices that the data does not allow are listed in the table `problems`.

    A study's default choices must outlast a change of its data.
    """
    inputs = completed(measures, variables)
    table, plan = inputs.table, Plan(options, inputs.table, inputs.variables)
    if strict:
        plan.require()
    usable = table.genuine & (table.left_out != UNORDERED)
    placed = {task: place_in_time(table[usable & (table.task == task)]) for task in plan.tasks}
    placed = placed or {options.task or SIGNATURE: place_in_time(table.iloc[:0])}
    meets = plan.meets_conditions(table)
    wanted = {task: matches_filters(signed, options) & meets[signed.index] for task, signed in placed.items()}

    # Later reasons win, and one that the dataset gave wins over all.
    reasons = eligibility.drop_unfitted(inputs.values, table, options)
    for own in wanted.values():
        reasons[own.index[~own]] = "filter"
    reasons[~table.task.isin(list(placed))] = OTHER_TASK
    reasons[~table.genuine] = "forgeries"
    table["left_out"] = table.left_out.where(table.left_out != "", reasons)

    age_groups = groups.fitting_groups(table[table.left_out == ""], options.groups)
    by_task = {
        task: OneTask(inputs, signed, wanted[task], plan, age_groups).tables(
            table[table.task == task], table.subject.nunique(), allow_for_leaks=measured_here(measures)
        )
        for task, signed in placed.items()
    }
    tables = {name: _stacked(name, by_task) for name in next(iter(by_task.values()))}
    for name in TESTS:
        tables[name]["family"] = np.where(
            plan.is_primary(tables[name]) & (name not in _NEVER_PRIMARY), PRIMARY, EXPLORATORY
        )
    correct([tables[name] for name in TESTS])
    problems = plan.problems + _aliases(tables[BETWEEN])
    if strict and problems:
        raise ChoiceError(problems[0])
    problems += plan.untested_outcomes(tables[name] for name in TESTS)
    bounds = [(group.label, *group, age_groups != options.groups) for group in age_groups]
    return Analysis(
        tables
        | {
            "age_group_bounds": pd.DataFrame(bounds, columns=["group", "youngest", "oldest", "fitted"]),
            "variables": pd.DataFrame(inputs.variables.values(), columns=Variable._fields).astype(str),
            "problems": pd.DataFrame({"statement": problems}, dtype=str),
            "inputs": table,
        }
    )


def _stacked(name: str, by_task: Mapping[str, Mapping[str, pd.DataFrame]]) -> pd.DataFrame:
    parts: Sequence[pd.DataFrame] = [tables[name].assign(task=task) for task, tables in by_task.items()]
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


def _aliases(comparisons: pd.DataFrame) -> list[str]:
    return [
        f"{name} can’t be compared when adjusted for {own.adjusted_for.iloc[0]}, which is the same thing "
        "under another name."
        for name, own in comparisons.groupby("variable")
        if own.adjusted_for.iloc[0] and (own.note == ALIASED).any() and own.p.isna().all()
    ]
