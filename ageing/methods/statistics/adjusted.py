"""Drift and differences with age, with covariates. Each table has the rows and columns of its plain twin."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ageing.methods.statistics import covariates
from ageing.methods.statistics.angles import keys_in
from ageing.methods.statistics.comparisons import Comparison
from ageing.methods.statistics.drift import trajectories
from ageing.methods.statistics.inference import COLUMNS, Row, result_table
from ageing.methods.statistics.regression import Coefficient, Model, regress

_RESULT = [*COLUMNS, "p_plain"]


def adjust_drift(
    plain: pd.DataFrame, changes: pd.DataFrame, followed: pd.DataFrame, names: Sequence[str]
) -> pd.DataFrame:
    """The mean change of a subject with average steady covariates, whose other covariates stayed the same."""
    keys, (changing, steady), rows = keys_in(changes), covariates.over_time(followed, names), {}
    for wave, at_wave in changes.groupby("wave", observed=True):
        now, then = (followed.index.get_indexer(visits) for visits in (at_wave.index, at_wave.baseline_visit))
        others = np.hstack([changing[now] - changing[then], steady[now]])
        if (complete := np.isfinite(others).all(axis=1)).any():
            others[:, changing.shape[1] :] -= steady[now][complete].mean(axis=0)
        model = Model(np.arange(len(now)), np.ones((len(now), 1)), others)
        for key, (fit,) in zip(keys, regress(model, at_wave[keys].to_numpy(float)), strict=True):
            rows[key, wave] = fit.test(fit.residual_sd)
    return _replaced(plain, ["parameter", "session"], rows, names)


def adjust_slopes(plain: pd.DataFrame, followed: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Likewise, by least squares within subjects."""
    dated = followed[followed.years.notna()]
    if dated.empty:
        return _replaced(plain, ["parameter"], {}, names)
    keys, years = keys_in(dated), dated.years.to_numpy(float)[:, None]
    changing, steady = covariates.over_time(dated, names)
    model = Model(covariates.subjects_of(dated), years, np.hstack([changing, steady * years]), within=True)
    fits = regress(model, trajectories(dated)[keys].to_numpy(float))
    return _replaced(
        plain,
        ["parameter"],
        {(key,): _per_subject(fit) for key, (fit,) in zip(keys, fits, strict=True)},
        names,
    )


def _per_subject(fit: Coefficient) -> Row:
    return fit.test(fit.error * math.sqrt(len(fit.subjects)))


def adjust_age_groups(plain: pd.DataFrame, grouped: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    rows = {}
    for younger, older in plain[["younger", "older"]].drop_duplicates().to_numpy():
        pair = grouped[grouped.age_group.isin([younger, older])]
        for row in Comparison(pair, "age_group", younger, names, of_age=True).between():
            counts = {"n_younger": row["n_reference"], "n_older": row["n_level"]}
            rows[row["parameter"], younger, older] = row | counts
    return _replaced(plain, ["parameter", "younger", "older"], rows, names, ["n_younger", "n_older"])


def adjust_age_trends(plain: pd.DataFrame, visits: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    aged = visits[visits.age.notna()]
    rows = Comparison(aged.assign(decades=aged.age / 10), "decades", "", names, of_age=True).between()
    return _replaced(plain, ["parameter"], {(row["parameter"],): row for row in rows}, names)


def _replaced(
    plain: pd.DataFrame, labels: list[str], rows: dict, names: Sequence[str], more: Sequence[str] = ()
) -> pd.DataFrame:
    """What could not be tested without covariates keeps its note."""
    tested = plain[plain.p.notna()]
    adjusted = [
        rows[row] | {"parameter": row[0]} for row in tested[labels].itertuples(index=False, name=None)
    ]
    table = plain.assign(adjusted_for="")
    if adjusted:
        results = result_table(adjusted, ["parameter"], more).set_axis(tested.index)
        for column in [*_RESULT, *more]:
            table[column] = results[column].reindex(table.index).where(plain.p.notna(), table[column])
        table = table.astype(dict.fromkeys(["n", *more], int))
        table.loc[tested.index, "adjusted_for"] = ", ".join(names)
    return table
