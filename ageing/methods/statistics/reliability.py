"""How well each parameter repeats, and so how large a change must be before it means anything."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ageing.methods.statistics.angles import ANGLES, deviations, keys_in
from ageing.methods.statistics.inference import NEGLIGIBLE, Floats, Row, critical_t, jackknife_error, too_few
from ageing.methods.statistics.options import MIN_PER_GROUP

COLUMNS = ["parameter", "between", "n", "icc", "ci_low", "ci_high", "sem", "sdc", "note"]
_SDC_PER_SEM = 1.96 * math.sqrt(2)
# A measure hardly repeats if its ICC is poor, and enough subjects rule out a fair one.
_POOR_ICC, _FAIR_ICC, _ENOUGH_TO_JUDGE = 0.3, 0.5, 10


def reliability(signatures: pd.DataFrame, visits: pd.DataFrame) -> pd.DataFrame:
    """ICC(1), standard error of measurement and smallest detectable change of each parameter, twice:

    between the single signatures of each subject's first session, and between the means of each subject's
    first two sessions (test–retest).
    """
    number = visits.groupby("subject").cumcount()
    repeats = {
        "signatures": (signatures, signatures.visit.isin(visits.index[number == 0]).to_numpy()),
        "sessions": (visits, (number < 2).to_numpy()),
    }
    rows = []
    for between, (table, chosen) in repeats.items():
        subject = pd.factorize(table.subject[chosen])[0]
        rows += [
            {"parameter": key, "between": between}
            | _repeatability(subject, table[key].to_numpy()[chosen], key in ANGLES)
            for key in keys_in(table)
        ]
    return pd.DataFrame(rows, columns=COLUMNS)


def hardly_repeating(table: pd.DataFrame) -> dict[str, tuple[str, float]]:
    """From `reliability`: the measures that can't be relied on, each with the kind of repeat and its ICC.

    Single signatures decide where they can, since a true change between sessions also lowers their ICC.
    """
    judged = table[table.icc.notna() & (table.n >= _ENOUGH_TO_JUDGE)].drop_duplicates("parameter")
    poor = judged[(judged.icc < _POOR_ICC) & (judged.ci_high < _FAIR_ICC)]
    return {row.parameter: (row.between, row.icc) for row in poor.itertuples()}


def _repeatability(subject: NDArray[np.intp], values: Floats, circular: bool) -> Row:
    known = ~np.isnan(values)
    repeated = np.bincount(subject, known) > 1
    n, used = int(repeated.sum()), known & repeated[subject]
    if n < MIN_PER_GROUP:
        return {"n": n, "note": too_few(n, MIN_PER_GROUP, " with a repeat")}
    subject, values = (np.cumsum(repeated) - 1)[subject[used]], values[used]
    sem = math.sqrt((deviations(subject, values, circular=circular) ** 2).sum() / (len(values) - n))
    # As points on the unit circle, angles have a variance that no choice of cut can inflate.
    points = np.exp(1j * values) if circular else values.astype(complex)
    return {"n": n, "sem": sem, "sdc": _SDC_PER_SEM * sem} | _icc(subject, points - points.mean())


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
