"""Which values enter the statistics: none from a bad fit, and none that can't be compared with the rest."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ageing.methods.parameters import LOGNORMAL, PARAMETERS, Scale
from ageing.methods.statistics.inference import Floats
from ageing.methods.statistics.options import Options

BAD_FITS = {"poor": "poor fit", "failed": "failed fit"}  # the reason, for a recording left with no value


class Pool(NamedTuple):
    """The recordings whose values of one measure are analysed. A row of the table `comparable`."""

    parameter: str
    unit: str
    device: str  # empty where it does not matter, or has no name
    signatures: int
    incomparable: int  # others that have the value


def unfitted(inputs: pd.DataFrame, options: Options) -> pd.Series:
    """Whether each recording's lognormal measures are left out."""
    return inputs.fit.isin(["failed"] if options.include_poor_fits else list(BAD_FITS))


def bad_fits(inputs: pd.DataFrame) -> pd.DataFrame:
    """The recordings with a poor or failed fit, of those that nothing else keeps out."""
    return inputs[inputs.fit.isin(list(BAD_FITS)) & inputs.left_out.isin(["", *BAD_FITS.values()])]


def drop_unfitted(values: dict[str, Floats], inputs: pd.DataFrame, options: Options) -> pd.Series:
    """Masks `values` in place. Returns for each recording the reason to leave it out, if it has none left."""
    masked, empty = unfitted(inputs, options).to_numpy(), np.ones(len(inputs), bool)
    for key, column in values.items():
        if key in LOGNORMAL:
            column[masked] = np.nan
        empty &= np.isnan(column)
    return inputs.fit.map(BAD_FITS).where(empty).fillna("").astype(str)


def named_devices(devices: pd.Series) -> pd.Series:
    """Where only one device is named, sessions without a name are taken to have used it."""
    named = set(devices.unique()) - {""}
    return devices.replace("", named.pop()) if len(named) == 1 else devices


def drop_incomparable(values: dict[str, Floats], unit: pd.Series, device: pd.Series) -> pd.DataFrame:
    """Masks `values` in place, so that each measure keeps only its commonest class of equipment."""
    classes = {
        Scale.LENGTH: _classes(unit, device.where(unit != "mm", "")),
        Scale.DEVICE: _classes(unit, device),
    }
    pools = []
    for key, column in values.items():
        if (scale := PARAMETERS[key].scale) in classes:
            number, names = classes[scale]
            counts = np.bincount(number[~np.isnan(column)])
            kept = int(counts.argmax())
            column[number != kept] = np.nan
            pools.append(Pool(key, *names[kept], counts[kept], counts.sum() - counts[kept]))
    return pd.DataFrame(pools, columns=Pool._fields)


def _classes(unit: pd.Series, device: pd.Series) -> tuple[NDArray[np.intp], list[tuple[str, str]]]:
    """Each recording's class, and the unit and device of each class."""
    grouped = unit.groupby([unit, device])
    return grouped.ngroup().to_numpy(), list(grouped.size().index)
