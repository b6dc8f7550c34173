"""Differences with age between subjects: the paper's Figure 2, with the subject as the unit."""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from ageing.methods.statistics.angles import keys_in, means, unrolled
from ageing.methods.statistics.inference import (
    NEGLIGIBLE,
    NO_VARIATION,
    Floats,
    Row,
    jackknife_error,
    result_table,
    t_test,
    too_few,
    untested,
)
from ageing.methods.statistics.options import DEFAULT_GROUPS, MIN_PER_GROUP, AgeGroup

_ENOUGH_FOR_THIRDS = 45
SAME_AGE = "The subjects' ages are too much alike to show a trend."


def fitting_groups(recordings: pd.DataFrame, groups: tuple[AgeGroup, ...]) -> tuple[AgeGroup, ...]:
    """Where the paper's groups lack subjects, the cohort's halves by age, or its thirds if it is large.

    They follow from the ages alone, so they can't favour any result.
    """
    ages = np.sort(recordings.groupby("subject").age.min().dropna().to_numpy() // 1).astype(int)

    def smallest(candidates: Sequence[AgeGroup]) -> int:
        return min(((group.youngest <= ages) & (ages <= group.oldest)).sum() for group in candidates)

    if groups != DEFAULT_GROUPS or smallest(groups) >= MIN_PER_GROUP:
        return groups
    years, below = np.unique(ages, return_index=True)
    for parts in (3, 2)[len(ages) < _ENOUGH_FOR_THIRDS :] if len(years) > 1 else ():
        cuts = {years[1:][np.abs(below[1:] - len(ages) * part / parts).argmin()] for part in range(1, parts)}
        starts = [years[0], *sorted(cuts), int(recordings.age.max()) + 1]
        fitted = tuple(AgeGroup(int(start), int(stop) - 1) for start, stop in pairwise(starts))
        if smallest(fitted) >= MIN_PER_GROUP:
            return fitted
    return groups


def grouped_visits(visits: pd.DataFrame, groups: Sequence[AgeGroup]) -> pd.DataFrame:
    """The visits made at an age inside a group. Whoever ages into a second group stays in the first."""
    inside = [(visits.age >= group.youngest) & (visits.age < group.oldest + 1) for group in groups]
    labelled = visits.assign(group=np.select(inside, [group.label for group in groups], "") if groups else "")
    labelled = labelled[labelled.group != ""]
    return labelled[labelled.group == labelled.groupby("subject").group.transform("first")]


def summarise_subjects(visits: pd.DataFrame, *, with_group: bool = False) -> pd.DataFrame:
    """One row per subject: the mean over their visits of the age and of each parameter."""
    by_subject = visits.groupby("subject")
    subjects = pd.DataFrame({"age": by_subject.age.mean(), "signatures": by_subject.signatures.sum()})
    if with_group:
        subjects.insert(0, "group", by_subject.group.first())
    return subjects.join(unrolled(means(visits, visits.subject.to_numpy()))).reset_index()


def group_tests(subjects: pd.DataFrame, groups: Sequence[AgeGroup]) -> pd.DataFrame:
    """For each parameter and pair of groups, the older group's mean minus the younger's, with Hedges' g."""
    keys = keys_in(subjects)
    values = {g.label: subjects.loc[subjects.group == g.label, keys].to_numpy() for g in sorted(groups)}
    rows = [
        {"parameter": key, "younger": younger, "older": older}
        | _difference(values[younger][:, column], values[older][:, column])
        for column, key in enumerate(keys)
        for younger, older in combinations(values, 2)
        if len(subjects)
    ]
    return result_table(rows, ["parameter", "younger", "older"], ["n_younger", "n_older"])


def _difference(younger: Floats, older: Floats) -> Row:
    a, b = younger[~np.isnan(younger)], older[~np.isnan(older)]
    counts, n, fewest = {"n_younger": len(a), "n_older": len(b)}, len(a) + len(b), min(len(a), len(b))
    estimate = b.mean() - a.mean() if fewest else math.nan
    if fewest < MIN_PER_GROUP:
        return counts | untested(n, too_few(fewest, MIN_PER_GROUP, " in the smaller group"), estimate)
    pooled = math.sqrt((a.var() * len(a) + b.var() * len(b)) / (n - 2))
    if pooled < NEGLIGIBLE:
        return counts | untested(n, NO_VARIATION, estimate)
    spread = pooled / (1 - 3 / (4 * n - 9))
    va, vb = a.var(ddof=1) / len(a), b.var(ddof=1) / len(b)
    welch_df = (va + vb) ** 2 / (va**2 / (len(a) - 1) + vb**2 / (len(b) - 1))
    welch = t_test(n, estimate, math.sqrt(va + vb), welch_df, spread)
    student = t_test(n, estimate, pooled * math.sqrt(1 / len(a) + 1 / len(b)), n - 2, spread)
    # Welch's test allows unequal spreads, but on skewed data with one small group it has too many tiny p.
    return counts | welch | {"p": max(welch.get("p", math.nan), student.get("p", math.nan))}


def age_tests(subjects: pd.DataFrame) -> pd.DataFrame:
    """For each parameter, the least-squares change per decade of age, with Pearson's r."""
    decades, keys = subjects.age.to_numpy() / 10, keys_in(subjects) if len(subjects) else []
    rows = [{"parameter": key, **_trend(decades, subjects[key].to_numpy())} for key in keys]
    return result_table(rows, ["parameter"])


def _trend(decades: Floats, values: Floats) -> Row:
    known = ~np.isnan(values)
    n = int(known.sum())
    if n < 2 * MIN_PER_GROUP:
        return untested(n, too_few(n, 2 * MIN_PER_GROUP, " of known age"))
    x, y = decades[known] - decades[known].mean(), values[known] - values[known].mean()
    if x.std() < NEGLIGIBLE or (leverage := 1 / n + x**2 / (x @ x)).max() > 0.999:
        return untested(n, SAME_AGE)
    slope = x @ y / (x @ x)
    residuals = y - slope * x
    jackknife = jackknife_error(slope - x * residuals / (1 - leverage) / (x @ x))
    classical = math.sqrt(residuals @ residuals / (n - 2) / (x @ x))
    return t_test(n, slope, max(jackknife, classical), n - 2, y.std() / x.std())
