"""Change over time within subjects: the paper's Figure 1, with tests."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ageing.methods.statistics.angles import deviations, differences, keys_in, means, unrolled
from ageing.methods.statistics.inference import (
    NEGLIGIBLE,
    NO_VARIATION,
    Floats,
    Row,
    mean_test,
    result_table,
    t_test,
    too_few,
    untested,
)
from ageing.methods.statistics.mixed import fit_slope
from ageing.methods.statistics.options import MIN_PAIRED

NO_DATES = "No slope: give the sessions dates, or offsets from the first session."


def returning(visits: pd.DataFrame) -> pd.DataFrame:
    """The visits of subjects who came more than once."""
    return visits[visits.subject.duplicated(keep=False)]


def mostly_dated(visits: pd.DataFrame) -> bool:
    """Whether time is counted in years. Otherwise the sessions' order stands in for it."""
    return bool((visits.years > 0).groupby(visits.subject).any().mean() > 0.5)


def usual_baseline(visits: pd.DataFrame) -> str:
    """The first session with at least half the attendance of the fullest, which passes over a pilot."""
    counts = visits.wave.value_counts(sort=False)
    return str((counts >= counts.max() / 2).idxmax()) if len(visits) else ""


def changes_from(baseline: str, visits: pd.DataFrame) -> pd.DataFrame:
    """Each other visit minus the subject's own baseline visit, with `years` counted from that visit."""
    at_baseline = visits.wave == baseline
    start = visits[at_baseline].reset_index().set_index("subject")
    others = visits[~at_baseline & visits.subject.isin(start.index)]
    start = start.loc[others.subject]
    described = others[["subject", "session", "wave"]].assign(
        years=others.years - start.years.to_numpy(), baseline_visit=start.visit.to_numpy()
    )
    return described.join(differences(others, start))


def paired_tests(changes: pd.DataFrame, waves: list[str], baseline: str) -> pd.DataFrame:
    """For each parameter and session, a paired t-test over the subjects who also signed at baseline."""
    keys = keys_in(changes)
    everything = changes[keys].to_numpy()
    values = {wave: everything[changes.wave == wave] for wave in waves if wave != baseline}
    rows = [
        {"parameter": key, "session": wave, "baseline": baseline, **mean_test(at_wave[:, column])}
        for column, key in enumerate(keys)
        for wave, at_wave in values.items()
    ]
    return result_table(rows, ["parameter", "session"], ["baseline"])


def trajectories(visits: pd.DataFrame) -> pd.DataFrame:
    """The parameters, with each subject's angles kept near their own mean, so that none jumps at the cut."""
    subject = pd.factorize(visits.subject)[0]
    levels = unrolled(means(visits, subject)).loc[subject]
    return differences(visits, levels) + levels.to_numpy()


def slope_tests(visits: pd.DataFrame) -> pd.DataFrame:
    """For each parameter, the change per year from a mixed model of every dated visit."""
    dated, keys = visits[visits.years.notna()], keys_in(visits)
    if dated.empty:
        rows = [{"parameter": key, **untested(0, NO_DATES)} for key in keys if len(visits)]
        return result_table(rows, ["parameter"])
    subject = pd.factorize(dated.subject)[0]
    values, years = trajectories(dated), dated.years.to_numpy()
    rows = [{"parameter": key, **_slope_test(subject, years, values[key].to_numpy())} for key in keys]
    return result_table(rows, ["parameter"])


def _slope_test(subject: NDArray[np.intp], years: Floats, values: Floats) -> Row:
    known = ~np.isnan(values)
    first, last = np.full(subject.max() + 1, np.inf), np.full(subject.max() + 1, -np.inf)
    np.minimum.at(first, subject[known], years[known])
    np.maximum.at(last, subject[known], years[known])
    spans_time = last > first
    n, used = int(spans_time.sum()), known & spans_time[subject]
    if n < MIN_PAIRED:
        return untested(n, too_few(n, MIN_PAIRED, " who signed on two different days"))
    if deviations(subject[used], values[used]).std() < NEGLIGIBLE:  # a fit would test its rounding errors
        return untested(n, NO_VARIATION, 0.0)
    slope = fit_slope((np.cumsum(spans_time) - 1)[subject[used]], years[used], values[used])
    return t_test(n, slope.estimate, slope.standard_error, n - 1, slope.standard_error * math.sqrt(n))


def attendance(attended: pd.DataFrame, analysed: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    """Who signed at each session, and where the others were. Each row accounts for every returning subject.

    `attended` has every visit, so that a poor fit or an exclusion is never taken for an absence.
    """
    visits = returning(attended).join(analysed.signatures)
    order = visits.wave.cat.codes
    first, last = order.groupby(visits.subject).min(), order.groupby(visits.subject).max()
    rows = []
    for index, here in visits.groupby(order):
        not_yet, gone, wave = int((first > index).sum()), int((last < index).sum()), here.wave.iloc[0]
        rows.append(
            {
                "session": wave,
                "months": here.years.median() * 12,
                "earliest_months": here.years.min() * 12,
                "latest_months": here.years.max() * 12,
                "subjects": len(here),
                "paired": int((changes.wave == wave).sum()),
                "missed": len(first) - len(here) - not_yet - gone,
                "dropped_out": gone,
                "not_yet_joined": not_yet,
                "fewest_signatures": int(here.signatures.fillna(0).min()),
                "most_signatures": int(here.signatures.fillna(0).max()),
                "not_analysed": int(here.signatures.isna().sum()),
            }
        )
    return pd.DataFrame(rows)
