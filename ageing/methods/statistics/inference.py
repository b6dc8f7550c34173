"""The one shape of a test result, and the correction for making many tests."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.options import ALPHA, MIN_PAIRED

Floats = NDArray[np.float64]
Row = dict[str, float | str]  # of a table of tests, by column

COLUMNS = ["n", "estimate", "ci_low", "ci_high", "p_adjusted", "p", "effect_size", "df", "finding", "note"]
# Below this, a spread is rounding error; every parameter is many orders of magnitude larger.
NEGLIGIBLE = 1e-10
NEGLIGIBLE_CHANGE = "Recording the same movement at another tempo or size can move it this far."
PRIMARY, EXPLORATORY = "primary", "exploratory"  # the families of tests
NO_VARIATION = "The same for every subject, so there is nothing to test."


def t_test(n: int, estimate: float, standard_error: float, df: float, spread: float) -> Row:
    """A two-sided test against zero with its 95% interval. The effect size is `estimate` over `spread`."""
    if not standard_error > NEGLIGIBLE:
        return untested(n, NO_VARIATION, estimate)
    margin = critical_t(df) * standard_error
    return {
        "n": n,
        "estimate": estimate,
        "ci_low": estimate - margin,
        "ci_high": estimate + margin,
        "p": 2 * stdtr(df, -abs(estimate) / standard_error),
        "effect_size": estimate / spread,
        "df": df,
    }


def critical_t(df: Any) -> Any:
    return stdtrit(df, 1 - ALPHA / 2)


def mean_test(values: Floats) -> Row:
    """One-sample t-test of one value per subject, with Cohen's dz. Missing values are left out."""
    values = values[~np.isnan(values)]
    n = len(values)
    if n < MIN_PAIRED:
        return untested(n, too_few(n, MIN_PAIRED), values.mean() if n else math.nan)
    spread = values.std(ddof=1)
    return t_test(n, values.mean(), spread / math.sqrt(n), n - 1, spread)


def jackknife_error(leave_one_out: Floats) -> float:
    """The standard error of a statistic, from its values with each subject left out in turn."""
    return math.sqrt((len(leave_one_out) - 1) * leave_one_out.var())


def untested(n: int, note: str, estimate: float = math.nan) -> Row:
    return {"n": n, "estimate": estimate, "note": note}


def too_few(n: int, needed: int, where: str = "") -> str:
    return f"Too few subjects{where}: {n}, and at least {needed} are needed."


def result_table(rows: list[Row], labels: Sequence[str], extra: Sequence[str] = ()) -> pd.DataFrame:
    """Every table of tests is made here, so a measure that is never tested has only its estimate in any."""
    rows = [_as_shown(row) for row in rows]
    table = pd.DataFrame(rows, columns=[*labels, *COLUMNS, *extra])
    p = table.p.astype(float)
    return table.assign(note=[row.get("note", "") for row in rows], p=p, p_plain=p, withheld="")


def _as_shown(row: Row) -> Row:
    if "parameter" not in row or not (why := PARAMETERS[str(row["parameter"])].untested):
        return row
    return row | dict.fromkeys(["ci_low", "ci_high", "p", "effect_size", "df"], math.nan) | {"note": why}


def correct(tables: Sequence[pd.DataFrame]) -> None:
    """Fill `p_adjusted` and `finding` by Holm–Šidák, over all the tables' tests of each `family`."""
    from statsmodels.stats.multitest import multipletests  # slow to import, and fitting need not wait for it

    p, family = (np.concatenate([table[name].to_numpy() for table in tables]) for name in ("p", "family"))
    p, size = p.astype(float), np.zeros(len(p))
    for name in (PRIMARY, EXPLORATORY):
        if (tested := (family == name) & ~np.isnan(p)).any():
            with np.errstate(divide="ignore"):  # p = 1 takes the logarithm of 0 on its way to 1
                p[tested], size[tested] = multipletests(p[tested], method="holm-sidak")[1], tested.sum()
    ends = np.cumsum([len(table) for table in tables])[:-1]
    for table, adjusted, tests in zip(tables, np.split(p, ends), np.split(size, ends), strict=True):
        table["p_adjusted"] = adjusted
        table["finding"] = (adjusted < ALPHA) & (table.withheld != NEGLIGIBLE_CHANGE)
        # A reason stays only where it cost a finding.
        plainly_found = (table.p_plain * tests < ALPHA) | (adjusted < ALPHA)
        table["withheld"] = table.withheld.where(plainly_found & ~table.finding, "")
