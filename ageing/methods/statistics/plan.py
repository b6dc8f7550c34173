"""What an analysis will do: the researcher's choices, held against the data."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

import numpy as np
import pandas as pd

from ageing.methods.columns import BUILT_IN, RESERVED
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics import choices
from ageing.methods.statistics.choices import MOST_LEVELS, ChoiceError, Offered
from ageing.methods.statistics.covariates import is_number, values_of
from ageing.methods.statistics.inference import PRIMARY
from ageing.methods.statistics.options import Options
from sigstudy.pen.tasks import SIGNATURE, in_task_order, tidy_task
from sigstudy.pen.variables import Kind, Variable
from sigstudy.pen.walking import natural_order

Found = TypeVar("Found")


def variables_in(table: pd.DataFrame, known: Mapping[str, Variable]) -> dict[str, Variable]:
    """The numbers and categories among its other columns. Where they are not `known`, their values tell."""
    found = (known.get(name) or _by_values(table, name) for name in table if name not in RESERVED)
    return {variable.name: variable for variable in found if variable.kind.analysable}


def _by_values(table: pd.DataFrame, name: str) -> Variable:
    column = table[name]
    if is_number(column):
        kind = Kind.NUMBER
    else:
        kind = (
            Kind.CATEGORY if column.dtype.kind != "M" and column.nunique() <= MOST_LEVELS + 1 else Kind.TEXT
        )
    varies = column.groupby(table.subject).nunique().max() > 1
    return Variable(name, str(name), kind, "session" if varies else "subject")


def offered_in(table: pd.DataFrame, variables: Mapping[str, Variable]) -> dict[str, Offered]:
    """Those of the variables, and of `BUILT_IN`, that have a value."""
    offered = {}
    for name, label in ({name: each.label for name, each in variables.items()} | BUILT_IN).items():
        values = table[name].dropna().drop_duplicates()
        levels = None if is_number(values) else sorted(values[values != ""], key=natural_order)
        if len(values if levels is None else levels):
            offered[name] = Offered(label, levels)
    return offered


def tasks_in(inputs: pd.DataFrame) -> list[str]:
    """Signatures first, and then the commonest."""
    counts = inputs.task[inputs.genuine.astype(bool)].value_counts()
    return sorted(in_task_order(counts.index), key=lambda task: (task != SIGNATURE, -counts[task]))


class Plan:
    """A choice that the data does not allow is listed in `problems`. As a filter, it lets nobody through."""

    def __init__(self, options: Options, inputs: pd.DataFrame, variables: Mapping[str, Variable]) -> None:
        self.options, self.variables = options, variables
        self.problems: list[str] = []
        self.offered, tasks = offered_in(inputs, variables), tasks_in(inputs)
        self.tasks = tasks
        if options.task:
            self.tasks = self._each(
                [options.task],
                lambda typed: choices.find_one_of(
                    typed if typed in tasks else tidy_task(typed), tasks, "a task"
                ),
            )
        self.compare, self.adjust = (
            self._each(options.compare, self._usable),
            self._each(options.adjust, self._usable),
        )
        self.primary = self._each(options.primary, lambda typed: choices.read_outcome(typed, tasks))
        self.conditions = self._each(options.where, lambda text: choices.read_condition(text, self.offered))
        self._impossible = len(self.conditions) < len(options.where)
        levels = [level for name in self.compare for level in self.offered[name].levels or ()]
        self._each(
            filter(None, [options.reference]),
            lambda typed: choices.find_one_of(typed, levels, "a compared group"),
        )

    def require(self) -> None:
        if self.problems:
            raise ChoiceError(self.problems[0])

    def meets_conditions(self, inputs: pd.DataFrame) -> pd.Series:
        meets = pd.Series(not self._impossible, inputs.index)
        for name, holds in self.conditions:
            values = values_of(inputs, name)
            meets &= holds(values) & values.notna()
        return meets

    def is_primary(self, table: pd.DataFrame) -> np.ndarray:
        primary = np.zeros(len(table), bool)
        for task, key in self.primary if "parameter" in table else ():
            primary |= (table.parameter == key) & (table.task == (task or table.task))
        return np.asarray(primary)

    def untested_outcomes(self, tests: Iterable[pd.DataFrame]) -> list[str]:
        tested = {
            (task, key)
            for table in tests
            if "parameter" in table
            for own, key in table.loc[
                table.p.notna() & (table.family == PRIMARY), ["task", "parameter"]
            ].to_numpy()
            for task in (own, "")
        }
        return [
            f"The primary outcome {PARAMETERS[key].label}{task and f' ({task})'} has no test here."
            for task, key in self.primary
            if (task, key) not in tested
        ]

    def _usable(self, typed: str) -> str:
        name = choices.find_variable(typed, self.offered)
        if (count := len(self.offered[name].levels or ())) > MOST_LEVELS:
            raise ChoiceError(f"{name} has {count} different values, and a category may have {MOST_LEVELS}.")
        return name

    def _each(self, typed: Iterable[str], find: Callable[[str], Found]) -> list[Found]:
        def found() -> Iterator[Found]:
            for each in typed:
                try:
                    yield find(each)
                except ChoiceError as error:
                    self.problems.append(str(error))

        return list(dict.fromkeys(found()))
