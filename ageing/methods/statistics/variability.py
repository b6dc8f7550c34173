"""Whether variability changes with time: the second question of the paper's section 3.2.

Each session of a subject gets a spread, and the test is of its slope within subjects, so that it does not
matter how steady those who drop out are.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ageing.methods.parameters import PARAMETERS, Parameter
from ageing.methods.statistics.angles import deviations, keys_in, means_by
from ageing.methods.statistics.covariates import time_of
from ageing.methods.statistics.inference import (
    NEGLIGIBLE,
    Floats,
    Row,
    jackknife_error,
    result_table,
    t_test,
    too_few,
    untested,
)
from ageing.methods.statistics.options import MIN_PER_GROUP
from ageing.methods.statistics.regression import Labels

BETWEEN, WITHIN = "between subjects", "within sessions"
NEEDS_THREE_SESSIONS = "The spread between subjects needs two sessions besides the baseline."
NEEDS_REPEATS = "The spread within sessions needs two signatures in a session."


class _Visits(NamedTuple):
    """Each array has an entry for each visit."""

    subject: Labels
    wave: Labels
    time: Floats
    baseline: Labels  # the subject's baseline visit, or -1


class _Spread(NamedTuple):
    fewest_signatures: int
    measure: Callable[[_Visits, Labels, Floats, bool], tuple[Floats, Floats]]  # each visit's time and spread
    who: str


def variability_tests(signatures: pd.DataFrame, followed: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """For each parameter, the slope of each spread: per year, or per session where most have no date.

    `signatures` are in order of signing, visit after visit.
    """
    (time, per), wave = time_of(followed), followed.wave.cat.remove_unused_categories().cat.codes.to_numpy()
    subject = pd.factorize(followed.subject)[0]
    at_baseline, start = np.flatnonzero(followed.wave == baseline), np.full(len(followed), -1)
    start[subject[at_baseline]] = at_baseline
    visits = _Visits(subject, wave, time, start[subject])
    visit = followed.index.get_indexer(signatures.visit)
    timed = np.append(~np.isnan(visits.time), False)[visit]
    lacking = {
        BETWEEN: NEEDS_THREE_SESSIONS * (len(set(wave)) < 3),
        WITHIN: NEEDS_REPEATS * (not (followed.signatures > 1).any()),
    }
    rows, known = [], None
    for key in keys_in(signatures) if len(followed) else []:
        values = signatures[key].to_numpy()
        if known is None or (known != ~np.isnan(values)).any():  # most measures have the same gaps
            known = ~np.isnan(values)
            usable = np.flatnonzero(timed & known)
            equal = {
                name: usable[_equal_numbers(subject, visit[usable], spread.fewest_signatures)]
                for name, spread in _SPREADS.items()
            }
        for name, spread in _SPREADS.items():
            test = (
                untested(0, lacking[name])
                if lacking[name]
                else _test(spread, visits, visit[equal[name]], values[equal[name]], PARAMETERS[key])
            )
            rows.append({"parameter": key, "spread": name, "per": per, **test})
    return result_table(rows, ["parameter", "spread"], ["per", "mean_spread"])


def _test(spread: _Spread, visits: _Visits, visit: Labels, values: Floats, parameter: Parameter) -> Row:
    circular = parameter.circular
    test = _slope_test(visits.subject, *spread.measure(visits, visit, values, circular), spread.who)
    if "p" not in test or circular or parameter.logarithmic or values.min() < 0:
        return test
    # Where everyone slows by a tenth, the spread of durations grows by a tenth, and that is only the drift.
    # So the spread of logarithms must change too, and the same way.
    logs = np.log(values + (np.median(values[values > 0]) / 10 if values.min() == 0 else 0))
    relative = _slope_test(visits.subject, *spread.measure(visits, visit, logs, circular), spread.who)
    agrees = float(relative["estimate"]) * float(test["estimate"]) > 0
    return test | {"p": max(float(test["p"]), float(relative.get("p", 1))) if agrees else 1.0}


def _equal_numbers(subject: Labels, visit: Labels, fewest: int) -> NDArray[np.bool_]:
    """The first signatures of each visit, as many as the subject's shortest has, if that is `fewest` or more.

    A mean of 4 scatters more than a mean of 15, and the standard deviation of 4 tends to be smaller.
    """
    count, shortest = np.bincount(visit, minlength=len(subject)), np.full(len(subject), len(visit))
    enough = count >= fewest
    np.minimum.at(shortest, subject[enough], count[enough])
    end = count.cumsum() - count + shortest[subject] * enough
    return np.arange(len(visit)) < end[visit]


def _within(visits: _Visits, visit: Labels, values: Floats, circular: bool) -> tuple[Floats, Floats]:
    """The standard deviation of each visit's signatures."""
    squares = means_by(visit, deviations(visit, values, circular=circular) ** 2, len(visits.time))
    count = np.bincount(visit, minlength=len(visits.time))
    return visits.time, np.sqrt(squares * count / (count - 1))


def _between(visits: _Visits, visit: Labels, values: Floats, circular: bool) -> tuple[Floats, Floats]:
    """How far each visit's change from baseline lies from the typical change at that session."""
    level = means_by(visit, values, len(visits.time), circular=circular)
    change, elapsed = level - level[visits.baseline], np.abs(visits.time - visits.time[visits.baseline])
    paired = (visits.baseline >= 0) & (visits.baseline != np.arange(len(level))) & ~np.isnan(change)
    rows = np.flatnonzero(paired)
    rows = rows[np.bincount(visits.wave[rows])[visits.wave[rows]] >= MIN_PER_GROUP]
    wave, change = np.unique(visits.wave[rows], return_inverse=True)[1], change[rows]
    if circular:
        change = deviations(wave, change, circular=True)

    # Whoever comes late has drifted further, which is no spread.
    late = deviations(wave, elapsed[rows])
    lateness = means_by(wave, late**2)
    staggered = lateness > NEGLIGIBLE
    change = change - (means_by(wave, late * change) / np.where(staggered, lateness, np.inf))[wave] * late

    count, ranked = np.bincount(wave), change[np.lexsort([change, wave])]
    first = count.cumsum() - count
    median = (ranked[first + (count - 1) // 2] + ranked[first + count // 2]) / 2
    # Few subjects lie closer to their own median and slope than many do. A median costs about 1.5 of them.
    shrinkage = np.sqrt(1 - (1.5 + staggered) / count)
    distance = np.full(len(level), np.nan)
    distance[rows] = np.abs(change - median[wave]) / shrinkage[wave]
    return elapsed, distance


def _slope_test(subject: Labels, time: Floats, spread: Floats, who: str) -> Row:
    """Least squares within subjects, with a jackknife over them."""
    known = ~np.isnan(spread)
    subject, spread = subject[known], spread[known]
    time = deviations(subject, time[known])
    weight, moment = np.bincount(subject, time**2), np.bincount(subject, time * spread)
    spans_time = weight > NEGLIGIBLE
    weight, moment, n = weight[spans_time], moment[spans_time], int(spans_time.sum())
    if n < MIN_PER_GROUP:
        return untested(n, too_few(n, MIN_PER_GROUP, who))
    error = jackknife_error((moment.sum() - moment) / (weight.sum() - weight))
    # A few subjects who were followed for long may carry the slope, and then only they count.
    df = max(weight.sum() ** 2 / (weight**2).sum() - 1, 1)
    test = t_test(n, moment.sum() / weight.sum(), error, df, error * math.sqrt(n))
    return test | {"mean_spread": spread[spans_time[subject]].mean()}


_SPREADS = {
    BETWEEN: _Spread(1, _between, " who signed at baseline and two other times"),
    WITHIN: _Spread(2, _within, " with repeated signatures at two times"),
}
