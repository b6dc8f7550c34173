"""DP matching (dynamic time warping) of two series.

With c(i, j) the squared difference of a[i] and b[j], the least cost of reaching a cell is
D(i, j) = c(i, j) + min(D(i−1, j−1), D(i−1, j), D(i, j−1)). The cells of one anti-diagonal d = i + j do not
depend on each other, so the table is filled by diagonals, in loops that the compiler vectorises: D(i, j) is
kept at table[d % rows, i + 1]. Indices are unsigned there, because a test for negative ones would stop that.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, uint64
from numpy.typing import ArrayLike, NDArray

from sigstudy.pen.signature import Floats

Singles = NDArray[np.float32]
Path = NDArray[np.int64]

# Diagonals are computed in whole vectors; the few cells past their end are never read.
_LANES = 16
# A table up to this size is kept whole. A larger one keeps checkpoints, and is recomputed around the path.
_TABLE_CELLS = 1 << 20


class Alignment(NamedTuple):
    cost: float
    path: Path


def distance(a: ArrayLike, b: ArrayLike) -> float:
    """The least summed squared difference over all warpings of `a` (n, channels) and `b` (m, channels)."""
    return _distance(*_checked(a, b))


def align(a: ArrayLike, b: ArrayLike) -> Alignment:
    """The cost that `distance` gives, and its path: (k, 2) indices from (0, 0) to (n − 1, m − 1)."""
    return Alignment(*_align(*_checked(a, b), _TABLE_CELLS))


def _checked(a: ArrayLike, b: ArrayLike) -> tuple[Floats, Floats]:
    a, b = np.ascontiguousarray(a, dtype=np.float64), np.ascontiguousarray(b, dtype=np.float64)
    if not (a.size and b.size):
        raise ValueError("Cannot align an empty series.")
    if a.ndim > 2 or b.ndim > 2 or a.size // len(a) != b.size // len(b):
        raise ValueError(f"Expected (points, channels) with equal channels, not {a.shape} and {b.shape}.")
    return a.reshape(len(a), -1), b.reshape(len(b), -1)


@njit(cache=True, nogil=True)
def _by_channel(series: Floats, origin: Floats, scale: float, reverse: bool) -> Singles:
    """One row a channel, padded with zeros to 2, 6, 10, … rows: `_sweep` takes two, then four at a time."""
    n, channels = series.shape
    rows = np.zeros((2 + (channels + 1) // 4 * 4, n + _LANES), np.float32)
    for i in range(n):
        for c in range(channels):
            rows[c, n - 1 - i if reverse else i] = (series[i, c] - origin[c]) * scale
    return rows


@njit(cache=True, nogil=True)
def _single_precision(a: Floats, b: Floats) -> tuple[Singles, Singles, float]:
    """Both series moved near zero and scaled by a power of two, so that no offset or unit costs digits."""
    origin = np.empty(a.shape[1])
    for c in range(len(origin)):
        origin[c] = min(a[0, c], b[0, c])
    total = 0.0
    for series in (a, b):
        for i in range(len(series)):
            for c in range(len(origin)):
                total += abs(series[i, c] - origin[c])
    if not np.isfinite(total):
        raise ValueError("Cannot align a series that holds NaN or infinity.")
    scale = 2.0 ** -np.floor(np.log2(max(total, 1e-100)))
    return _by_channel(a, origin, scale, False), _by_channel(b, origin, scale, True), scale


@njit(cache=True, nogil=True)
def _table(rows: int, n: int) -> Floats:
    """A ring of diagonals. The last two rows stand for the diagonals before the first cell."""
    table = np.empty((rows, n + _LANES + 1))
    for i in range(table.shape[1]):
        table[-1, i] = table[-2, i] = np.inf
    table[-2, 0] = 0.0
    return table


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _sweep(a: Singles, b: Singles, table: Floats, first: int, stop: int, low: int, high: int) -> None:
    """Fill the diagonals from `first` to before `stop`, for low ≤ i ≤ high. `b` is reversed."""
    m, rows, one = b.shape[1] - _LANES, len(table), uint64(1)
    partial = np.zeros(a.shape[1], np.float32)
    here, last, before = uint64(first % rows), uint64((first - 1) % rows), uint64((first - 2) % rows)
    for d in range(first, stop):
        start, end = max(low, d - m + 1), min(high, d) + 1
        count = uint64(max(end - start + _LANES - 1, 0) // _LANES * _LANES)
        i, j = uint64(start), uint64(m - 1 - d + start)
        for c in range(2, len(a), 4):
            c0, c1, c2, c3 = uint64(c), uint64(c + 1), uint64(c + 2), uint64(c + 3)
            for k in range(count):
                e0, e1 = a[c0, i + k] - b[c0, j + k], a[c1, i + k] - b[c1, j + k]
                e2, e3 = a[c2, i + k] - b[c2, j + k], a[c3, i + k] - b[c3, j + k]
                total = e0 * e0 + e1 * e1 + e2 * e2 + e3 * e3
                partial[k] = total if c == 2 else total + partial[k]
        for k in range(count):
            e0, e1 = a[0, i + k] - b[0, j + k], a[1, i + k] - b[1, j + k]
            best = min(table[before, i + k], table[last, i + k], table[last, i + k + one])
            table[here, i + k + one] = e0 * e0 + e1 * e1 + partial[k] + best
        table[here, i] = table[here, end + 1] = np.inf
        before, last, here = last, here, (here + one if here + one < uint64(rows) else uint64(0))


@njit(cache=True, nogil=True)
def _distance(a: Floats, b: Floats) -> float:
    n, diagonals = len(a), len(a) + len(b) - 1
    a_rows, b_rows, scale = _single_precision(a, b)
    table = _table(np.int64(3), n)
    _sweep(a_rows, b_rows, table, np.int64(0), diagonals, np.int64(0), n - 1)
    return table[(diagonals - 1) % 3, n] / scale**2


@njit(cache=True, nogil=True)
def _align(a: Floats, b: Floats, table_cells: int) -> tuple[float, Path]:
    n, diagonals = len(a), len(a) + len(b) - 1
    a_rows, b_rows, scale = _single_precision(a, b)
    block = diagonals if diagonals * n <= table_cells else int(np.sqrt(diagonals)) + 1
    rows, blocks = block + 2, (diagonals - 1) // block + 1
    table = _table(rows, n)
    checkpoints = np.empty((blocks, 2, n + 1))
    for k in range(blocks):
        for back in range(2):
            for i in range(n + 1):
                checkpoints[k, back, i] = table[(k * block - 1 - back) % rows, i]
        _sweep(a_rows, b_rows, table, k * block, min(k * block + block, diagonals), np.int64(0), n - 1)
    cost = table[(diagonals - 1) % rows, n] / scale**2

    path = np.zeros((diagonals, 2), np.int64)
    i, d, point = n - 1, diagonals - 1, diagonals - 1
    first = (blocks - 1) * block
    while d > 0:
        if d < first:
            # Only cells within one block of i can lie on the path, or reach it, before the checkpoint.
            first = d // block * block
            low = max(i - rows, 0)
            for back in range(2):
                for k in range(low, i + 2):
                    table[(first - 1 - back) % rows, k] = checkpoints[first // block, back, k]
            _sweep(a_rows, b_rows, table, first, d + 1, low, i)
        path[point, 0], path[point, 1] = i, d - i
        point -= 1
        last = (d - 1) % rows
        both, only_a, only_b = table[last - 1, i], table[last, i], table[last, i + 1]
        if both <= only_a and both <= only_b:
            i, d = i - 1, d - 2
        elif only_a <= only_b:
            i, d = i - 1, d - 1
        else:
            d -= 1
    return cost, path[point:]
