"""Kernels that walk a warping path: (k, 2) indices into series `a` (n, channels) and `b` (m, channels)."""

import numpy as np
from numba import njit

from sigstudy.pen.signature import Floats
from verification.methods.alignment import Path

# Keeps the fit of a straight line, or of a point, determined. Positions have a variance of 1.
_RIDGE = 1e-3


@njit(inline="always")
def _weights(path: Path) -> Floats:
    """Each match's share, such that every point counts once, however many it is matched to."""
    n, m = path[-1, 0] + 1, path[-1, 1] + 1
    matches_a, matches_b, weights = np.zeros(n), np.zeros(m), np.empty(len(path))
    for k in range(len(path)):
        matches_a[path[k, 0]] += 1
        matches_b[path[k, 1]] += 1
    for k in range(len(path)):
        weights[k] = (1 / matches_a[path[k, 0]] + 1 / matches_b[path[k, 1]]) / (n + m)
    return weights


@njit(cache=True, nogil=True)
def residuals(a: Floats, b: Floats, path: Path) -> Floats:
    """Each channel's typical difference, (mean of √|difference|)², which one slip of the pen hardly moves."""
    weights, means = _weights(path), np.zeros(a.shape[1])
    for k in range(len(path)):
        i, j, weight = path[k, 0], path[k, 1], weights[k]
        for c in range(len(means)):
            means[c] += weight * np.sqrt(abs(a[i, c] - b[j, c]))
    for c in range(len(means)):
        means[c] *= means[c]
    return means


@njit(cache=True, nogil=True)
def lagged_residuals(a: Floats, lag: int) -> Floats:
    """The `residuals` of a series against itself `lag` points later. Its last value is held."""
    means = np.zeros(a.shape[1])
    for i in range(len(a)):
        later = min(i + lag, len(a) - 1)
        for c in range(len(means)):
            means[c] += np.sqrt(abs(a[i, c] - a[later, c]))
    for c in range(len(means)):
        means[c] = (means[c] / len(a)) ** 2
    return means


@njit(cache=True, nogil=True)
def affine_residual(a: Floats, b: Floats, path: Path) -> float:
    """The residual of x and y, the first two channels, once an affine map fits each series to the other.

    Slant, rotation and proportions, which change with posture, drop out.
    """
    weights = _weights(path)
    points, means = np.empty((4, len(path))), np.zeros(4)
    for k in range(len(path)):
        for c in range(2):
            points[c, k], points[2 + c, k] = a[path[k, 0], c], b[path[k, 1], c]
        for c in range(4):
            means[c] += weights[k] * points[c, k]
    moments = np.zeros((4, 4))
    for k in range(len(path)):
        for c in range(4):
            points[c, k] -= means[c]
            for other in range(c + 1):
                moments[c, other] += weights[k] * points[c, k] * points[other, k]
    roots = np.zeros(len(path))
    for c in range(4):
        x, y = (2, 3) if c < 2 else (0, 1)
        xx, yy, xy = moments[x, x] + _RIDGE, moments[y, y] + _RIDGE, moments[y, x]
        cx, cy = moments[max(c, x), min(c, x)], moments[max(c, y), min(c, y)]
        determinant = xx * yy - xy * xy
        of_x, of_y = (cx * yy - cy * xy) / determinant, (cy * xx - cx * xy) / determinant
        for k in range(len(path)):
            roots[k] += np.sqrt(abs(points[c, k] - of_x * points[x, k] - of_y * points[y, k]))
    mean = 0.0
    for k in range(len(path)):
        mean += weights[k] * roots[k] / 4
    return mean * mean


@njit(cache=True, nogil=True)
def warp(b: Floats, path: Path) -> Floats:
    """`b` renumbered to the points of `a`, (n, channels): the mean of the points matched to each."""
    warped = np.zeros((path[-1, 0] + 1, b.shape[1]))
    matched = 0
    for k in range(len(path)):
        i, j = path[k, 0], path[k, 1]
        matched = matched + 1 if k and i == path[k - 1, 0] else 1
        for c in range(b.shape[1]):
            warped[i, c] += (b[j, c] - warped[i, c]) / matched
    return warped
