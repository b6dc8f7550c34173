"""Means and differences that treat the direction parameters as angles and the others as numbers."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.inference import Floats

KEYS = list(PARAMETERS)
ANGLES = [key for key, parameter in PARAMETERS.items() if parameter.circular]


def keys_in(table: pd.DataFrame) -> list[str]:
    """The measures that it has a column for. Every statistic is of these alone."""
    return [key for key in PARAMETERS if key in table]


def wrap(radians: Any) -> Any:
    """The same angles in [-π, π)."""
    return (radians + np.pi) % (2 * np.pi) - np.pi


def means(table: pd.DataFrame, by: Any) -> pd.DataFrame:
    """The mean of every parameter for each value of `by`, an array with one entry per row."""
    (label, index), keys = pd.factorize(by, sort=True), keys_in(table)
    result = np.empty((len(index), len(keys)))
    for column, key in enumerate(keys):
        values = table[key].to_numpy()
        known = ~np.isnan(values)
        result[:, column] = means_by(label[known], values[known], len(index), circular=key in ANGLES)
    return pd.DataFrame(result, index, keys)


def means_by(label: NDArray[np.intp], values: Floats, labels: int = 0, *, circular: bool = False) -> Floats:
    """For each label from 0 to the highest, or for so many `labels`; NaN for one that is absent."""
    if circular:
        return np.arctan2(means_by(label, np.sin(values), labels), means_by(label, np.cos(values), labels))
    with np.errstate(invalid="ignore"):
        return np.bincount(label, values, labels) / np.bincount(label, minlength=labels)


def deviations(label: NDArray[np.intp], values: Floats, *, circular: bool = False) -> Floats:
    """Each value less the mean of those with its label. None may be missing."""
    result = values - means_by(label, values, circular=circular)[label]
    return wrap(result) if circular else result


def differences(later: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """Row by row `later` minus `earlier`, the short way round for angles, on the index of `later`."""
    keys = keys_in(later)
    result, angles = later[keys].to_numpy(float) - earlier[keys].to_numpy(float), np.isin(keys, ANGLES)
    result[:, angles] = wrap(result[:, angles])
    return pd.DataFrame(result, later.index, keys)


def unrolled(table: pd.DataFrame) -> pd.DataFrame:
    """The parameters with each circle cut opposite its mean, so that linear methods apply.

    The cut ignores groups and ages, so it cannot make a difference between them.
    """
    keys = keys_in(table)
    result = table[keys].to_numpy(float, copy=True)
    for column in np.flatnonzero(np.isin(keys, ANGLES)):
        result[:, column] = unroll(result[:, column])
    return pd.DataFrame(result, table.index, keys)


def unroll(radians: Floats) -> Floats:
    centre = np.arctan2(np.nansum(np.sin(radians)), np.nansum(np.cos(radians)))
    return centre + wrap(radians - centre)
