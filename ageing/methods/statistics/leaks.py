"""Keeps a test from reporting what the measuring itself can cause.

A fit puts part of one change down to another measure, by a share that depends on the writing. So a change
counts only by as much as it exceeds the most that could have leaked into it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ageing.methods.parameters import PARAMETERS
from ageing.methods.parameters.record import Cause
from ageing.methods.statistics.inference import NEGLIGIBLE_CHANGE, Floats, critical_t


class _Cause(NamedTuple):
    of: str
    beyond: str  # the measure whose change accounts for part of it, if any
    words: str  # with a place for one of `ways`
    ways: tuple[str, str] = ("narrower", "wider")


_CAUSES = {
    Cause.OVERLAP: _Cause(
        "stroke_width", "peak_interval", "Strokes are {} for their tempo, which alone could move it this far."
    ),
    Cause.DELAY: _Cause(
        "mu",
        "peak_interval",
        "Strokes are {} for their tempo, and a change in μ alone could move σ this far.",
    ),
    Cause.RESPONSE: _Cause(
        "stroke_width", "mu", "Strokes are {} for their tempo, and a change in σ alone could move μ this far."
    ),
    Cause.DURATION: _Cause(
        "duration", "", "Writing takes {} time, which alone could move it this far.", ("less", "more")
    ),
}


def measured_here(measures: pd.DataFrame) -> bool:
    """The allowances are those of this extractor, and only it gives a stroke width."""
    return "stroke_width" in measures


def change_of(cause: Cause, changes: "pd.Series | dict[str, Floats]") -> Floats | float:
    """From the measures' changes, each over its `yardstick`. NaN if one that it needs is missing."""
    of, beyond, *_ = _CAUSES[cause]
    return changes.get(of, np.nan) - (changes.get(beyond, np.nan) if beyond else 0)


def allow(table: pd.DataFrame, means: pd.Series, span: float = 1.0, *, leaky: bool = True) -> None:
    """In place: widens intervals, raises `p`, and says in `withheld` what could explain each row.

    `table` has the same tests for each measure. If they are of slopes, the study covers `span` steps.
    """
    if table.empty:
        return
    rows = {str(key): index for key, index in table.groupby("parameter").indices.items()}
    yardsticks = {key: PARAMETERS[key].yardstick(means[key]) or 1.0 for key in rows}
    estimate, low, high, p, df = (
        table[name].to_numpy(float, copy=True) for name in ("estimate", "ci_low", "ci_high", "p", "df")
    )
    changes = {key: estimate[own] / yardsticks[key] for key, own in rows.items()}
    error, withheld = (high - estimate) / critical_t(df), np.full(len(table), "", object)
    for key, own in rows.items():
        parameter, excess = PARAMETERS[key], np.abs(estimate[own])
        if leaky and (leak := parameter.leak):
            cause = _CAUSES[leak.cause]
            change = np.nan_to_num(change_of(leak.cause, changes)) + np.zeros(len(own))
            leaked = np.outer([leak.low, leak.high], change * yardsticks[key])
            low[own], high[own] = low[own] - leaked.max(axis=0), high[own] - leaked.min(axis=0)
            allowance = (leaked * np.sign(estimate[own])).max(axis=0)
            excess = (excess - allowance).clip(0)
            p[own] = np.maximum(p[own], 2 * stdtr(df[own], -excess / error[own]))
            withheld[own] = [cause.words.format(cause.ways[int(rises)]) for rises in change > 0]
        too_small = np.abs(estimate[own]) * span < parameter.resolution * yardsticks[key]
        withheld[own[too_small]] = NEGLIGIBLE_CHANGE
    table[["ci_low", "ci_high", "p"]] = np.column_stack([low, high, p])
    table["withheld"] = withheld.astype(str)
