"""Kernels that walk a warping path: (k, 2) indices into series `a` (n, channels) and `b` (m, channels)."""

import numpy as np
from numba import njit

from sigstudy.pen.signature import Floats
from verification.methods.alignment import Path


@njit(cache=True, nogil=True)
def residuals(a: Floats, b: Floats, path: Path) -> tuple[float, Floats]:
    """The path's cost, and each channel's mean absolute difference along it."""
    cost, sums = 0.0, np.zeros(a.shape[1])
    for k in range(len(path)):
        for c in range(len(sums)):
            difference = a[path[k, 0], c] - b[path[k, 1], c]
            cost += difference * difference
            sums[c] += abs(difference) / len(path)
    return cost, sums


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
