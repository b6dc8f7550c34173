"""How well each parameter repeats, and so how large a change must be before it means anything."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ageing.methods.statistics.angles import ANGLES, KEYS, differences, means
from ageing.methods.statistics.inference import NEGLIGIBLE, Floats, Row, critical_t, jackknife_error, too_few
from ageing.methods.statistics.options import MIN_PER_GROUP

COLUMNS = ["parameter", "between", "n", "icc", "ci_low", "ci_high", "sem", "sdc", "note"]
_SDC_PER_SEM = 1.96 * math.sqrt(2)


def reliability(signatures: pd.DataFrame, visits: pd.DataFrame) -> pd.DataFrame:
    """ICC(1), standard error of measurement and smallest detectable change of each parameter, twice:

    between the single signatures of each subject's first session, and between the means of each subject's
    first two sessions (test–retest).
    """
    number = visits.groupby("subject").cumcount()
    repeats = {
        "signatures": signatures[signatures.visit.isin(visits.index[number == 0])],
        "sessions": visits[number < 2],
    }
    rows = []
    for between, table in repeats.items():
        subject = pd.factorize(table.subject)[0]
        deviations = differences(table, means(table, subject).loc[subject])
        for key in KEYS:
            values = table[key].to_numpy()
            # As points on the unit circle, angles have a variance that no choice of cut can inflate.
            points = np.exp(1j * values) if key in ANGLES else values.astype(complex)
            rows.append(
                {"parameter": key, "between": between}
                | _repeatability(subject, points, deviations[key].to_numpy())
            )
    return pd.DataFrame(rows, columns=COLUMNS)


def _repeatability(subject: NDArray[np.intp], points: NDArray[np.complex128], deviations: Floats) -> Row:
    known = ~np.isnan(points)
    repeated = np.bincount(subject, known) > 1
    n, used = int(repeated.sum()), known & repeated[subject]
    if n < MIN_PER_GROUP:
        return {"n": n, "note": too_few(n, MIN_PER_GROUP, " with a repeat")}
    sem = math.sqrt((deviations[used] ** 2).sum() / (used.sum() - n))
    row = {"n": n, "sem": sem, "sdc": _SDC_PER_SEM * sem}
    return row | _icc((np.cumsum(repeated) - 1)[subject[used]], points[used] - points[used].mean())


def _icc(subject: NDArray[np.intp], points: NDArray[np.complex128]) -> Row:
    """One-way analysis of variance for unequal counts. The interval is a jackknife of log F over subjects,
    because the textbook F interval is too narrow for skewed parameters.
    """
    count = np.bincount(subject)
    total = np.bincount(subject, points.real) + 1j * np.bincount(subject, points.imag)
    within = np.bincount(subject, np.abs(points - (total / count)[subject]) ** 2)

    def sums(per_subject: NDArray) -> NDArray:
        """Over all subjects, then without each in turn."""
        return per_subject.sum() - np.append(0, per_subject)

    n, rows = sums(np.ones_like(count)), sums(count)
    mean_between = (sums(np.abs(total) ** 2 / count) - np.abs(sums(total)) ** 2 / rows) / (n - 1)
    mean_within = sums(within) / (rows - n)
    if min(mean_between.min(), mean_within.min()) <= NEGLIGIBLE * (mean_between[0] + NEGLIGIBLE):
        return {"note": "It hardly varies, so there is no ICC."}
    log_f = np.log(mean_between / mean_within)
    margin = critical_t(len(count) - 1) * jackknife_error(log_f[1:])
    f = np.exp(log_f[0] + np.array([0, -margin, margin]))
    typical_count = (rows[0] - (count**2).sum() / rows[0]) / (n[0] - 1)
    icc, low, high = (f - 1) / (f - 1 + typical_count)
    return {"icc": icc, "ci_low": low, "ci_high": high, "note": ""}
