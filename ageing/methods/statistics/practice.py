"""The trend from one signature to the next inside a session: practice or boredom, but never ageing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ageing.methods.statistics.angles import ANGLES, deviations, keys_in, means_by
from ageing.methods.statistics.inference import Floats, critical_t, mean_test, result_table
from ageing.methods.statistics.options import MIN_PAIRED

_CURVE = ["parameter", "position", "n", "estimate", "ci_low", "ci_high"]


def within_session(signatures: pd.DataFrame, visits: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A test for each parameter, and the mean deviation from the session's mean at each position.

    Each subject gives one least-squares slope per signature, pooled over their sessions.
    """
    repeated = signatures.visit.duplicated(keep=False).to_numpy()
    visit_row = visits.index.get_indexer(signatures.visit)
    subject_of, subjects = pd.factorize(visits.subject)
    positions = signatures.position.to_numpy()
    tests, curve = [], []
    # One at a time, which keeps a large study's memory low.
    for key in keys_in(signatures) if repeated.any() else []:
        values = signatures[key].to_numpy()
        used = repeated & ~np.isnan(values)
        visit, position = visit_row[used], positions[used]
        subject, centred = subject_of[visit], deviations(visit, position)
        deviation = deviations(visit, values[used], circular=key in ANGLES)
        with np.errstate(invalid="ignore"):
            slopes = np.bincount(subject, centred * deviation) / np.bincount(subject, centred**2)
        tests.append({"parameter": key, **mean_test(slopes)})
        cells = (position.max(initial=0) + 1) * len(subjects)
        by_position = means_by(position * len(subjects) + subject, deviation, cells)
        curve += [(key, *point) for point in _curve(by_position.reshape(-1, len(subjects)))]
    return result_table(tests, ["parameter"]), pd.DataFrame(curve, columns=_CURVE)


def _curve(deviation: Floats) -> Iterator[tuple[float, ...]]:
    """From each subject's mean deviation at each position, (positions, subjects)."""
    n = (~np.isnan(deviation)).sum(axis=1)
    places = np.flatnonzero(n >= MIN_PAIRED)
    deviation, n = deviation[places], n[places]
    mean = np.nansum(deviation, axis=1) / n
    margin = critical_t(n - 1) * np.sqrt(np.nansum((deviation.T - mean) ** 2, axis=0) / (n - 1) / n)
    return zip(places.tolist(), n, mean, mean - margin, mean + margin, strict=True)
