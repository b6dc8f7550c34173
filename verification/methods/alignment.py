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
_DEPTH = 4  # the diagonals that `_sweep` takes together
_MARGIN = _LANES + 2 * _DEPTH  # room around a series for the reads that run past its ends
# A table up to this size is kept whole. A larger one keeps checkpoints, and is recomputed around the path.
_TABLE_CELLS = 1 << 20
# Squared differences are taken in single precision, and summed along the path in double.
_LARGEST = 1e16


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
def _by_channel(series: Floats, other: Floats, reverse: bool) -> Singles:
    """One row a channel, and an even number of rows. A reversed series starts _DEPTH places in."""
    n, channels = series.shape
    rows = np.zeros((channels + channels % 2, n + _MARGIN), np.float32)
    usable = True
    for c in range(channels):
        offset = min(series[0, c], other[0, c])  # left in, it would use up the digits of single precision
        for i in range(n):
            value = series[i, c] - offset
            rows[c, uint64(_DEPTH + n - 1 - i if reverse else i)] = value
            usable &= abs(value) < _LARGEST
    if not usable:
        raise ValueError("Cannot align a series with NaN, infinity, or values more than 1e16 apart.")
    return rows


@njit(cache=True, nogil=True)
def _table(rows: int, n: int) -> Floats:
    """A ring of diagonals. The last two rows stand for the diagonals before the first cell."""
    table = np.empty((rows, n + _LANES + 1))
    for i in range(table.shape[1]):
        table[-1, i] = table[-2, i] = np.inf
    table[-2, 0] = 0.0
    return table


@njit(inline="always")
def _squared(dx: float, dy: float) -> float:
    return dx * dx + dy * dy


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz", "contract"})
def _sweep(a: Singles, b: Singles, table: Floats, first: int, stop: int, low: int, high: int) -> None:
    """Fill the diagonals from `first` to before `stop`, for low ≤ i ≤ high. `b` is reversed.

    Reading the series is what takes the time, so each pass takes two channels for four diagonals.
    """
    m, rows = b.shape[1] - _MARGIN, len(table)
    one, two, three = uint64(1), uint64(2), uint64(3)
    costs = np.zeros((_DEPTH, a.shape[1] + _LANES), np.float32)
    here, last, before = uint64(first % rows), uint64((first - 1) % rows), uint64((first - 2) % rows)
    for d in range(first, stop, _DEPTH):
        start, end = max(low, d - m + 1), min(high, d + _DEPTH - 1) + 1
        count = uint64(max(end - start + _LANES - 1, 0) // _LANES * _LANES)
        i, j = uint64(start), uint64(m - 1 - d + start + _DEPTH)
        for c in range(0, len(a), 2):
            x, y = uint64(c), uint64(c) + one
            for k in range(count):
                cost0 = _squared(a[x, i + k] - b[x, j + k], a[y, i + k] - b[y, j + k])
                cost1 = _squared(a[x, i + k] - b[x, j + k - one], a[y, i + k] - b[y, j + k - one])
                cost2 = _squared(a[x, i + k] - b[x, j + k - two], a[y, i + k] - b[y, j + k - two])
                cost3 = _squared(a[x, i + k] - b[x, j + k - three], a[y, i + k] - b[y, j + k - three])
                costs[0, k] = cost0 + costs[0, k] if c else cost0
                costs[1, k] = cost1 + costs[1, k] if c else cost1
                costs[2, k] = cost2 + costs[2, k] if c else cost2
                costs[3, k] = cost3 + costs[3, k] if c else cost3
        for diagonal in range(d, min(d + _DEPTH, stop)):
            later = uint64(diagonal - d)
            for k in range(count):
                best = min(table[before, i + k], table[last, i + k], table[last, i + k + one])
                table[here, i + k + one] = costs[later, k] + best
            table[here, i] = table[here, min(high, diagonal) + 2] = np.inf
            before, last, here = last, here, (here + one if here + one < uint64(rows) else uint64(0))


@njit(cache=True, nogil=True)
def _distance(a: Floats, b: Floats) -> float:
    # Constants are passed as NumPy values here and below: numba compiles a helper anew for each literal.
    n, diagonals = len(a), len(a) + len(b) - 1
    a_rows, b_rows = _by_channel(a, b, np.False_), _by_channel(b, a, np.True_)
    table = _table(np.int64(3), n)
    _sweep(a_rows, b_rows, table, np.int64(0), diagonals, np.int64(0), n - 1)
    return table[(diagonals - 1) % 3, n]


@njit(cache=True, nogil=True)
def _align(a: Floats, b: Floats, table_cells: int) -> tuple[float, Path]:
    n, diagonals = len(a), len(a) + len(b) - 1
    a_rows, b_rows = _by_channel(a, b, np.False_), _by_channel(b, a, np.True_)
    block = diagonals if diagonals * n <= table_cells else _DEPTH * (int(np.sqrt(diagonals)) // _DEPTH + 1)
    rows, blocks = block + 2, (diagonals - 1) // block + 1
    table = _table(rows, n)
    checkpoints = np.empty((blocks, 2, n + 1))
    for k in range(blocks):
        for back in range(2):
            for i in range(n + 1):
                checkpoints[k, back, i] = table[(k * block - 1 - back) % rows, i]
        _sweep(a_rows, b_rows, table, k * block, min(k * block + block, diagonals), np.int64(0), n - 1)
    cost = table[(diagonals - 1) % rows, n]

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
