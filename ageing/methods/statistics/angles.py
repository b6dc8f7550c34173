"""Means and differences that treat the direction parameters as angles and the others as numbers."""

from typing import Any

import numpy as np
import pandas as pd

from ageing.methods.parameters import PARAMETERS

KEYS = list(PARAMETERS)
ANGLES = [key for key, parameter in PARAMETERS.items() if parameter.circular]


def wrap(radians: Any) -> Any:
    """The same angles in [-π, π)."""
    return (radians + np.pi) % (2 * np.pi) - np.pi


def means(table: pd.DataFrame, by: Any) -> pd.DataFrame:
    """The mean of every parameter for each value of `by`, an array with one entry per row."""
    result = table[KEYS].groupby(by).mean()
    result[ANGLES] = np.arctan2(
        np.sin(table[ANGLES]).groupby(by).mean(), np.cos(table[ANGLES]).groupby(by).mean()
    )
    return result


def differences(later: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """Row by row `later` minus `earlier`, the short way round for angles, on the index of `later`."""
    result = later[KEYS] - earlier[KEYS].to_numpy()
    result[ANGLES] = wrap(result[ANGLES])
    return result


def unrolled(table: pd.DataFrame) -> pd.DataFrame:
    """The parameters with each circle cut opposite its mean, so that linear methods apply.

    The cut ignores groups and ages, so it cannot make a difference between them.
    """
    result = table[KEYS].copy()
    centre = np.arctan2(np.sin(table[ANGLES]).mean(), np.cos(table[ANGLES]).mean())
    result[ANGLES] = centre + wrap(table[ANGLES] - centre)
    return result
