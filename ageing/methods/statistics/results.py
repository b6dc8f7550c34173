"""A finished ageing analysis, which is its tables and nothing else."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ageing.methods.parameters import PARAMETERS, Parameter, Scale, defined_in
from ageing.methods.settings import EXTRACTOR_VERSION
from ageing.methods.statistics.angles import keys_in
from ageing.methods.statistics.comparisons import BETWEEN, RATES, WITHIN
from ageing.methods.statistics.drift import returning
from ageing.methods.statistics.eligibility import Pool
from ageing.methods.statistics.leaks import measured_here
from ageing.methods.statistics.options import AgeGroup
from ageing.methods.statistics.reliability import hardly_repeating
from sigstudy.pen.tasks import SIGNATURE

TESTS = (
    "drift",
    "slopes",
    "variability",
    "age_groups",
    "age_trends",
    "age_estimation",
    "within_session",
    BETWEEN,
    RATES,
    WITHIN,
)


class _TaskTables(Mapping[str, pd.DataFrame]):
    """One task's rows of each table. A table without tasks is the same for all."""

    def __init__(self, tables: Mapping[str, pd.DataFrame], task: str) -> None:
        self._tables, self._task = tables, task
        self._taken: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._taken:
            table = self._tables[name]
            others = "task" in table and (table.task != self._task).any()
            self._taken[name] = table[table.task == self._task].reset_index(drop=True) if others else table
        return self._taken[name]

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)


@dataclass(frozen=True, eq=False)
class Analysis:
    """`tables` maps each exported file's name, less `.csv`, to its DataFrame.

    Among them, `inputs` has every row that was given, with the reason in `left_out` if it was not used.
    """

    tables: Mapping[str, pd.DataFrame] = field(repr=False)
    whole: "Analysis | None" = field(default=None, repr=False)  # of which this is one task

    @property
    def tests(self) -> dict[str, pd.DataFrame]:
        """The tables whose p-values were corrected together."""
        return {name: self.tables[name] for name in TESTS if name in self.tables}

    @property
    def family_size(self) -> int:
        return sum(int(table.p.notna().sum()) for table in self.tests.values())

    @cached_property
    def tasks(self) -> list[str]:
        """Those analysed. The properties below describe the only one, so take `of_task` first."""
        return list(self.tables["flow"].task.unique()) if "flow" in self.tables else [SIGNATURE]

    def of_task(self, task: str) -> "Analysis":
        return Analysis(_TaskTables(self.tables, task), self)

    @property
    def all_inputs(self) -> pd.DataFrame:
        """Of every task."""
        return (self.whole or self).tables["inputs"]

    def parameter(self, key: str) -> Parameter:
        """As it was defined when the analysis was made."""
        return defined_in(EXTRACTOR_VERSION if measured_here(self.tables["sessions"]) else 0, key)

    @cached_property
    def age_groups(self) -> tuple[AgeGroup, ...] | None:
        """None for an analysis that did not record them, which used those asked for."""
        bounds = self.tables.get("age_group_bounds")
        return (
            None if bounds is None else tuple(map(AgeGroup, bounds.youngest.tolist(), bounds.oldest.tolist()))
        )

    @cached_property
    def baseline(self) -> str:
        return next(iter(self.tables["drift"].baseline), "")

    @cached_property
    def waves(self) -> list[str]:
        """The analysed sessions of returning subjects, in order."""
        analysed = set(returning(self.tables["sessions"]).compared_as)
        return [label for label in self.tables["attendance"].get("session", ()) if label in analysed]

    @cached_property
    def keys(self) -> list[str]:
        """The measures that some analysed recording has."""
        sessions = self.tables["sessions"]
        return [key for key in keys_in(sessions) if sessions[key].notna().any()]

    @cached_property
    def absent(self) -> list[str]:
        """The others. One that was added to sigstudy after this analysis is in neither list."""
        return [key for key in keys_in(self.tables["sessions"]) if key not in self.keys]

    @cached_property
    def unreliable(self) -> dict[str, tuple[str, float]]:
        return hardly_repeating(self.tables["reliability"])

    @cached_property
    def pools(self) -> dict[str, Pool]:
        """For each measure that depends on the equipment, the recordings that it is analysed in."""
        if "comparable" in self.tables:
            return {
                row[0]: Pool(*row)
                for row in self.tables["comparable"][list(Pool._fields)].to_numpy().tolist()
            }
        # An analysis without that table kept the commonest unit, on any device.
        inputs = self.tables["inputs"]
        units = inputs.unit[inputs.left_out == ""]
        commonest = next(iter(units.mode()), "")
        kept = int((units == commonest).sum())
        scaled = [key for key in self.keys if PARAMETERS[key].scale != Scale.ANY]
        return {key: Pool(key, commonest, "", kept, len(units) - kept) for key in scaled}

    def recorded_unit(self, key: str) -> str:
        """The `unit` of the recordings that a measure is analysed in, where that matters."""
        return self.pools[key].unit if key in self.pools else ""
