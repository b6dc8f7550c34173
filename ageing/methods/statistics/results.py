"""A finished ageing analysis, which is its tables and nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ageing.methods.statistics.drift import returning

TESTS = ("drift", "slopes", "age_groups", "age_trends", "age_estimation", "within_session")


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

    @property
    def baseline(self) -> str:
        return next(iter(self.tables["drift"].baseline), "")

    @cached_property
    def waves(self) -> list[str]:
        """The analysed sessions of returning subjects, in order."""
        analysed = set(returning(self.tables["sessions"]).compared_as)
        return [label for label in self.tables["attendance"].get("session", ()) if label in analysed]

    @cached_property
    def size_unit(self) -> str:
        return commonest_unit(self.tables["inputs"])


def commonest_unit(inputs: pd.DataFrame) -> str:
    """Sizes in any other unit can't be compared with it, and count as missing."""
    return next(iter(inputs.unit[inputs.left_out == ""].mode()), "")
