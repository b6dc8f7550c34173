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
    """Subjects are on the last axis, so that each step is one product for all of them."""

    zz: Floats  # (2, 2, subjects)
    zy: Floats  # (2, subjects)
    zz_determinant: Floats
    adjugate_zy: Floats  # adj(Z'Z) Z'y
    yy: float
    rows: int


def fit_slope(subject: NDArray[np.intp], time: Floats, value: Floats) -> Slope:
    """β1 in units of `value` per unit of `time`. Arrays are (visits,); subjects are numbered from 0.

    Every subject needs two distinct times. The standard error is a jackknife over subjects, which stays right
    when some sessions hold fewer signatures or some writers vary more than others.
    """
    from scipy.optimize import minimize  # slow to import, and fitting need not wait for it

    time_scale, value_scale = time.std(), value.std()
    t, y = (time - time.mean()) / time_scale, (value - value.mean()) / value_scale
    n, st, stt, sy, sty = (np.bincount(subject, each) for each in (np.ones_like(t), t, t * t, y, t * y))
    adjugate_zy = np.array([stt * sy - st * sty, n * sty - st * sy])
    sums = _Sums(
        np.array([[n, st], [st, stt]]), np.array([sy, sty]), n * stt - st**2, adjugate_zy, y @ y, len(y)
    )

    bounds = [(-_LARGEST_RATIO, _LARGEST_RATIO)] * 3
    best = minimize(_deviance, [2.0, 0.0, 0.5], args=(sums,), jac=True, method="L-BFGS-B", bounds=bounds)
    factor = _factor(best.x)
    information, score, _ = _weighted(factor @ factor.T, factor, sums)
    slope = _slope(information.sum(-1), score.sum(-1))
    without_each = _slope(information.sum(-1)[..., None] - information, score.sum(-1)[..., None] - score)
    units = value_scale / time_scale
    return Slope(float(slope) * units, jackknife_error(without_each) * units)


def _factor(entries: Floats) -> Floats:
    """L, where G = LL' is the covariance of (u0, u1) over the residual variance."""
    return np.array([[entries[0], 0.0], [entries[1], entries[2]]])


def _slope(information: Floats, score: Floats) -> Floats:
    return (information[0, 0] * score[1] - information[1, 0] * score[0]) / _determinant(information)


def _determinant(matrix: Floats) -> Floats:
    return matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]


def _adjugate(matrix: Floats) -> Floats:
    return np.array([[matrix[1, 1], -matrix[0, 1]], [-matrix[1, 0], matrix[0, 0]]])


def _weighted(g: Floats, factor: Floats, sums: _Sums) -> tuple[Floats, Floats, Floats]:
    """For each subject Z'V⁻¹Z, Z'V⁻¹y and |V|, where V = I + ZGZ', by the inverse of I + Z'ZG."""
    adjugate = _adjugate(g)
    determinant = 1 + g.ravel() @ sums.zz.reshape(4, -1) + _determinant(factor) ** 2 * sums.zz_determinant
    information = (sums.zz + adjugate[..., None] * sums.zz_determinant) / determinant
    return information, (sums.zy + adjugate @ sums.adjugate_zy) / determinant, determinant


def _deviance(entries: Floats, sums: _Sums) -> tuple[float, Floats]:
    """-2 log restricted likelihood, with β and the residual variance profiled out, and its gradient."""
    factor = _factor(entries)
    g = factor @ factor.T
    information, score, determinant = _weighted(g, factor, sums)
    total_information, total_score = information.sum(-1), score.sum(-1)
    precision = _determinant(total_information)
    covariance = _adjugate(total_information) / precision
    beta = covariance @ total_score
    explained = np.vdot(sums.zy, g @ score) + beta @ total_score
    residual, df = max(sums.yy - explained, 1e-12), sums.rows - 2
    deviance = np.log(determinant).sum() + np.log(precision) + df * np.log(residual)

    deviations = score - beta @ information
    by_g = total_information - (covariance @ information).reshape(2, -1) @ information.reshape(2, -1).T
    by_g -= df / residual * deviations @ deviations.T
    return deviance, (2 * by_g @ factor)[_LOWER]
