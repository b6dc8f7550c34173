"""Kernels that walk a warping path: (k, 2) indices into series `a` (n, channels) and `b` (m, channels)."""

import numpy as np
from numba import njit

from sigstudy.pen.signature import Floats
from verification.methods.alignment import Path


@njit(cache=True, nogil=True)
def residuals(a: Floats, b: Floats, path: Path) -> Floats:
    """Each channel's typical difference, (mean of √|difference|)², which one slip of the pen hardly moves.

    Every point counts once, however many it is matched to.
    """
    matches_a, matches_b = np.zeros(len(a)), np.zeros(len(b))
    for k in range(len(path)):
        matches_a[path[k, 0]] += 1
        matches_b[path[k, 1]] += 1
    means = np.zeros(a.shape[1])
    for k in range(len(path)):
        i, j = path[k, 0], path[k, 1]
        weight = (1 / matches_a[i] + 1 / matches_b[j]) / (len(a) + len(b))
        for c in range(len(means)):
            means[c] += weight * np.sqrt(abs(a[i, c] - b[j, c]))
    for c in range(len(means)):
        means[c] *= means[c]
    return means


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
