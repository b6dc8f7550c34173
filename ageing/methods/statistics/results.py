"""A finished ageing analysis, which is its tables and nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ageing.methods.parameters import PARAMETERS, Scale
from ageing.methods.statistics.angles import keys_in
from ageing.methods.statistics.drift import returning
from ageing.methods.statistics.eligibility import Pool
from ageing.methods.statistics.reliability import hardly_repeating

TESTS = ("drift", "slopes", "variability", "age_groups", "age_trends", "age_estimation", "within_session")


@dataclass(frozen=True, eq=False)
class Analysis:
    """`tables` maps each exported file's name, less `.csv`, to its DataFrame.

    Among them, `inputs` has every row that was given, with the reason in `left_out` if it was not used.
    """

    tables: Mapping[str, pd.DataFrame] = field(repr=False)

    @property
    def tests(self) -> dict[str, pd.DataFrame]:
        """The tables whose p-values were corrected together."""
        return {name: self.tables[name] for name in TESTS if name in self.tables}

    @property
    def family_size(self) -> int:
        return sum(int(table.p.notna().sum()) for table in self.tests.values())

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
            return {row[0]: Pool(*row) for row in self.tables["comparable"].itertuples(index=False)}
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
