"""Variables as the columns of a model. An array has a row for each of `visits`, and NaN for a gap."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ageing.methods.statistics.drift import mostly_dated, returning
from ageing.methods.statistics.inference import NEGLIGIBLE, Floats
from ageing.methods.statistics.regression import Labels


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def values_of(visits: pd.DataFrame, name: str) -> pd.Series:
    """With NaN for what is missing. A subject who has one value throughout has it at every visit."""
    column = visits[name].round() if name == "rate_hz" else visits[name]  # clocks jitter
    column = column if is_number(column) else column.where(column != "")
    by_subject = column.groupby(visits.subject)
    return column if by_subject.nunique().max() > 1 else by_subject.transform("first")


def indicators(column: pd.Series, levels: Sequence[str]) -> Floats:
    marks = (column.to_numpy(object)[:, None] == np.array(levels, object)).astype(float)
    return np.where(column.isna().to_numpy()[:, None], np.nan, marks)


def columns_of(visits: pd.DataFrame, names: Sequence[str]) -> Floats:
    """A column for each number, and for each level of each category."""
    parts = [np.empty((len(visits), 0))]
    for column in (values_of(visits, name) for name in names):
        levels = [] if is_number(column) else sorted(column.dropna().unique())
        parts.append(indicators(column, levels) if levels else column.to_numpy(float)[:, None])
    return np.hstack(parts)


def subjects_of(visits: pd.DataFrame) -> Labels:
    """Numbered in the order of their codes, as `summarise_subjects` lists them."""
    return pd.factorize(visits.subject, sort=True)[0]


def per_subject(visits: pd.DataFrame, columns: Floats) -> Floats:
    """A row for each subject: the means over the visits that have a value."""
    return pd.DataFrame(columns).groupby(subjects_of(visits)).mean().to_numpy(float)


def between_subjects(visits: pd.DataFrame, names: Sequence[str]) -> Floats:
    """A row for each subject: the intercept, and their mean of each covariate."""
    means = per_subject(visits, columns_of(visits, names))
    return np.column_stack([np.ones(len(means)), means])


def over_time(visits: pd.DataFrame, names: Sequence[str]) -> tuple[Floats, Floats]:
    """The columns that change within subjects, and the steady ones less their mean over subjects.

    Age only repeats the time that has passed, so it is taken at its first value. So is a covariate that
    most subjects have only once.
    """
    by_subject = {name: values_of(visits, name).groupby(visits.subject) for name in names}
    seldom = [name for name, own in by_subject.items() if name == "age" or (own.count() > 1).mean() < 0.5]
    columns = columns_of(
        visits.assign(**{name: by_subject[name].transform("first") for name in seldom}), names
    )
    means = per_subject(visits, columns)
    changing = (np.abs(columns - means[subjects_of(visits)]) > NEGLIGIBLE).any(axis=0)
    steady = means[:, ~changing]
    complete = steady[np.isfinite(means).all(axis=1)]
    return columns[:, changing], columns[:, ~changing] - (complete.mean(axis=0) if len(complete) else 0)


def complete_over_time(visits: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    """The codes of those who have every covariate at two of these visits."""
    if visits.empty:
        return visits.subject
    return returning(visits[np.isfinite(np.hstack(over_time(visits, names))).all(axis=1)]).subject


def time_of(visits: pd.DataFrame) -> tuple[Floats, str]:
    """In years, or in sessions where most subjects have no dates; and which of those it is."""
    if mostly_dated(visits):
        return visits.years.to_numpy(float), "year"
    return visits.wave.cat.remove_unused_categories().cat.codes.to_numpy(float), "session"
