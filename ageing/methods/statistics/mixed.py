"""The linear mixed model y = β0 + β1·t + u0 + u1·t + ε, with (u0, u1) drawn once per subject, by REML.

This is statsmodels' `MixedLM(..., re_formula="~t")`. The fixed and the random effects share the design
Z = [1, t], so each subject reduces to Z'Z, Z'y and y'y, and the likelihood to 2 × 2 algebra.
docs/ageing.md says why that is needed, and the tests compare the two.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ageing.methods.statistics.inference import Floats, jackknife_error

# Bound on the random effects' spread relative to the residual's. Noise-free data would push it to infinity.
_LARGEST_RATIO = 1e3
_LOWER = np.tril_indices(2)


class Slope(NamedTuple):
    estimate: float
    standard_error: float


class _Sums(NamedTuple):
    zz: Floats  # (subjects, 2, 2)
    zy: Floats  # (subjects, 2, 1)
    yy: float
    rows: int


def fit_slope(subject: NDArray[np.intp], time: Floats, value: Floats) -> Slope:
    """β1 in units of `value` per unit of `time`. Arrays are (visits,); subjects are numbered from 0.

    Every subject needs two distinct times. The standard error is a jackknife over subjects, which stays right
    when some sessions hold fewer signatures or some writers vary more than others.
    """
    from scipy.optimize import minimize  # slow to import, and fitting need not wait for it

    time_scale, value_scale = time.std(), value.std()
    z = np.column_stack([np.ones_like(time), (time - time.mean()) / time_scale])
    y = (value - value.mean()) / value_scale
    zz, zy = np.zeros((subject.max() + 1, 2, 2)), np.zeros((subject.max() + 1, 2, 1))
    np.add.at(zz, subject, z[:, :, None] * z[:, None, :])
    np.add.at(zy, subject, (z * y[:, None])[:, :, None])
    sums = _Sums(zz, zy, y @ y, len(y))

    bounds = [(-_LARGEST_RATIO, _LARGEST_RATIO)] * 3
    best = minimize(_deviance, [2.0, 0.0, 0.5], args=(sums,), jac=True, method="L-BFGS-B", bounds=bounds)
    information, score, _ = _weighted(_factor(best.x), sums)
    slope = np.linalg.solve(information.sum(0), score.sum(0))[1, 0]
    without_each = np.linalg.solve(information.sum(0) - information, score.sum(0) - score)[:, 1, 0]
    units = value_scale / time_scale
    return Slope(slope * units, jackknife_error(without_each) * units)


def _factor(entries: Floats) -> Floats:
    """L, where G = LL' is the covariance of (u0, u1) over the residual variance."""
    return np.array([[entries[0], 0.0], [entries[1], entries[2]]])


def _weighted(factor: Floats, sums: _Sums) -> tuple[Floats, Floats, Floats]:
    """For each subject Z'V⁻¹Z, Z'V⁻¹y and |V|, where V = I + ZGZ'."""
    m = np.eye(2) + sums.zz @ (factor @ factor.T)
    determinant = m[:, 0, 0] * m[:, 1, 1] - m[:, 0, 1] * m[:, 1, 0]
    adjugate = m[:, ::-1, ::-1].transpose(0, 2, 1) * [[1, -1], [-1, 1]]
    inverse = adjugate / determinant[:, None, None]
    return inverse @ sums.zz, inverse @ sums.zy, determinant


def _deviance(entries: Floats, sums: _Sums) -> tuple[float, Floats]:
    """-2 log restricted likelihood, with β and the residual variance profiled out, and its gradient."""
    factor = _factor(entries)
    information, score, determinant = _weighted(factor, sums)
    total_information, total_score = information.sum(0), score.sum(0)
    covariance = np.linalg.inv(total_information)
    beta = covariance @ total_score
    explained = (sums.zy * (factor @ factor.T @ score)).sum() + (beta * total_score).sum()
    residual, df = max(sums.yy - explained, 1e-12), sums.rows - 2
    deviance = np.log(determinant).sum() - np.log(np.linalg.det(covariance)) + df * np.log(residual)

    deviations = (score - information @ beta)[:, :, 0]
    by_g = total_information - (information @ covariance @ information).sum(0)
    by_g -= df / residual * deviations.T @ deviations
    return deviance, (2 * by_g @ factor)[_LOWER]
