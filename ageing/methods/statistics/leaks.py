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

# A tablet misses the ends of each pen stroke, and more of quick ones. So a measure resolves less across a
# change of tempo: by this many times its resolution, for each unit of ln duration.
_BLUR_PER_TEMPO = 5


class _Cause(NamedTuple):
    of: str
    beyond: str  # the measure whose change accounts for part of it, if any
    words: str  # with a place for one of `ways`
    ways: tuple[str, str] = ("narrower", "wider")


_TIME = _Cause("duration", "", "Writing takes {} time, which alone could move it this far.", ("less", "more"))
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
    Cause.DURATION: _TIME,
    Cause.FIXED_FILTER: _TIME,
}


def measured_here(measures: pd.DataFrame) -> bool:
    """The allowances are those of this extractor, and only it gives a stroke width."""
    return "stroke_width" in measures


def change_of(cause: Cause, changes: "pd.Series | dict[str, Floats]") -> Floats | float:
    """From the measures' changes, each over its `yardstick`. NaN if one that it needs is missing."""
    of, beyond, *_ = _CAUSES[cause]
    return changes.get(of, np.nan) - (changes.get(beyond, np.nan) if beyond else 0)


class Allowance(NamedTuple):
    means: pd.Series  # of the measures
    fixed_filter: float  # the share of recordings whose filter does not follow their tempo

    def apply(self, table: pd.DataFrame, span: "float | pd.Series" = 1.0, *, leaky: bool = True) -> None:
        """In place: widens intervals, raises `p`, and says in `withheld` what could explain each row.

        `table` has the same tests for each measure. If they are of slopes, the study covers `span` steps.
        """
        if table.empty:
            return
        rows = {str(key): index for key, index in table.groupby("parameter").indices.items()}
        yardsticks = {key: PARAMETERS[key].yardstick(self.means[key]) or 1.0 for key in rows}
        estimate, low, high, p, df = (
            table[name].to_numpy(float, copy=True) for name in ("estimate", "ci_low", "ci_high", "p", "df")
        )
        changes = {key: estimate[own] / yardsticks[key] for key, own in rows.items()}
        error, withheld = (high - estimate) / critical_t(df), np.full(len(table), "", object)
        spans = np.broadcast_to(np.nan_to_num(np.asarray(span, float), neginf=0), len(table))
        for key, own in rows.items():
            parameter, excess, largest = PARAMETERS[key], np.abs(estimate[own]), np.zeros(len(own))
            for leak in parameter.leaks if leaky else ():
                cause, change = _CAUSES[leak.cause], self._change(leak.cause, changes, len(own))
                leaked = np.outer([leak.low, leak.high], change * yardsticks[key])
                low[own], high[own] = low[own] - leaked.max(axis=0), high[own] - leaked.min(axis=0)
                allowance = (leaked * np.sign(estimate[own])).max(axis=0)
                excess = (excess - allowance).clip(0)
                p[own] = np.maximum(p[own], 2 * stdtr(df[own], -excess / error[own]))
                words = np.where(change > 0, *(cause.words.format(way) for way in cause.ways[::-1]))
                withheld[own] = np.where(allowance > largest, words, withheld[own])
                largest = np.maximum(largest, allowance)
            tempo = np.abs(self._change(Cause.DURATION, changes, len(own))) * spans[own]
            least = parameter.resolution * (1 + _BLUR_PER_TEMPO * np.minimum(tempo, 1))
            withheld[own[np.abs(changes[key]) * spans[own] < least]] = NEGLIGIBLE_CHANGE
        table[["ci_low", "ci_high", "p"]] = np.column_stack([low, high, p])
        table["withheld"] = withheld.astype(str)

    def _change(self, cause: Cause, changes: dict[str, Floats], tests: int) -> Floats:
        share = self.fixed_filter if cause == Cause.FIXED_FILTER else 1
        return share * np.nan_to_num(change_of(cause, changes)) + np.zeros(tests)
