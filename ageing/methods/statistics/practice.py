"""The trend from one signature to the next inside a session: practice or boredom, but never ageing."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ageing.methods.statistics.angles import ANGLES, KEYS, wrap
from ageing.methods.statistics.inference import Floats, critical_t, mean_test, result_table
from ageing.methods.statistics.options import MIN_PAIRED

_CURVE = ["parameter", "position", "n", "estimate", "ci_low", "ci_high"]


def within_session(signatures: pd.DataFrame, visits: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A test for each parameter, and the mean deviation from the session's mean at each position.

    Each subject gives one least-squares slope per signature, pooled over their sessions.
    """
    repeated = signatures.visit.duplicated(keep=False).to_numpy()
    visit_row, subject_of = visits.index.get_indexer(signatures.visit), pd.factorize(visits.subject)[0]
    tests, curve = [], []
    for key in KEYS if repeated.any() else []:  # One at a time, which keeps a large study's memory low.
        deviation = signatures[key].to_numpy() - visits[key].to_numpy()[visit_row]
        used = repeated & ~np.isnan(deviation)
        deviation = wrap(deviation[used]) if key in ANGLES else deviation[used]
        visit, position = visit_row[used], signatures.position.to_numpy()[used]
        subject, centred = subject_of[visit], position - _means(visit, position)[visit]
        with np.errstate(invalid="ignore"):
            slopes = _means(subject, centred * deviation) / _means(subject, centred**2)
        tests.append({"parameter": key, **mean_test(slopes)})
        for place in np.unique(position):
            own = _means(subject[position == place], deviation[position == place])
            if (n := len(own := own[~np.isnan(own)])) >= MIN_PAIRED:
                mean, margin = own.mean(), critical_t(n - 1) * own.std(ddof=1) / np.sqrt(n)
                curve.append((key, place, n, mean, mean - margin, mean + margin))
    return result_table(tests, ["parameter"]), pd.DataFrame(curve, columns=_CURVE)


def _means(label: NDArray[np.intp], values: Floats) -> Floats:
    """By label, from 0 to the highest; NaN for one that is absent."""
    with np.errstate(invalid="ignore"):
        return np.bincount(label, values) / np.bincount(label)
