import tracemalloc

import numpy as np
import pytest

from verification.methods import align, alignment, distance


def naive_distance(a, b):
    table = np.full((len(a) + 1, len(b) + 1), np.inf)
    table[0, 0] = 0
    costs = ((a[:, None] - b[None]) ** 2).sum(axis=2)
    for i, j in np.ndindex(costs.shape):
        table[i + 1, j + 1] = costs[i, j] + min(table[i, j], table[i, j + 1], table[i + 1, j])
    return table[-1, -1]


def check(a, b):
    expected = naive_distance(a, b)
    cost, path = align(a, b)
    assert cost == distance(a, b) == distance(b, a) == pytest.approx(expected, rel=1e-5, abs=0)
    assert path[0].tolist() == [0, 0]
    assert path[-1].tolist() == [len(a) - 1, len(b) - 1]
    assert set(map(tuple, np.diff(path, axis=0))) <= {(0, 1), (1, 0), (1, 1)}
    assert ((a[path[:, 0]] - b[path[:, 1]]) ** 2).sum() == pytest.approx(expected, rel=1e-5, abs=0)


@pytest.mark.parametrize("table_cells", [1 << 20, 0], ids=["whole table", "checkpoints"])
def test_agrees_with_the_naive_twin(table_cells, monkeypatch):
    monkeypatch.setattr(alignment, "_TABLE_CELLS", table_cells)
    rng = np.random.default_rng(0)
    lengths = [
        (1, 1),
        (1, 30),
        (30, 1),
        (2, 2),
        (16, 17),
        (40, 410),
        (410, 40),
        *rng.integers(1, 70, (60, 2)),
    ]
    for n, m in lengths:
        channels = rng.integers(1, 14)
        check(rng.normal(size=(n, channels)).cumsum(0), rng.normal(size=(m, channels)).cumsum(0))
        check(rng.integers(0, 2, (n, 1)), rng.integers(0, 2, (m, 1)))


@pytest.mark.parametrize(("offset", "unit"), [(2.0**31, 1), (1e6, 0.01), (0, 1e-9), (0, 1e9)])
def test_offsets_and_units_cost_no_digits(offset, unit):
    rng = np.random.default_rng(1)
    a = rng.integers(-90, 100, (120, 2)).cumsum(0)
    b = np.repeat(a, rng.integers(1, 3, 120), axis=0)
    check(a * unit + offset, (b + rng.integers(-3, 4, b.shape)) * unit + offset)


def test_the_kernels_stay_inside_their_arrays(monkeypatch):
    """Run as plain Python, where a read past an array's end is an error."""
    for name in ("_sweep", "_align"):
        monkeypatch.setattr(alignment, name, getattr(alignment, name).py_func)
    monkeypatch.setattr(alignment, "_squared", alignment._squared.py_func)
    monkeypatch.setattr(alignment, "uint64", int)
    monkeypatch.setattr(alignment, "_TABLE_CELLS", 0)
    rng = np.random.default_rng(3)
    for n, m in [(1, 1), (70, 2), (2, 70), *rng.integers(1, 90, (25, 2))]:
        a, b = rng.normal(size=(n, 1)), rng.normal(size=(m, 1))
        with np.errstate(all="ignore"):
            assert align(a, b).cost == pytest.approx(naive_distance(a, b), rel=1e-5)


def test_a_series_matches_itself_on_the_diagonal():
    a = np.zeros((50, 3))
    assert align(a, a).cost == 0
    assert align(a, a).path.tolist() == [[i, i] for i in range(50)]


def test_takes_lists_and_single_channels():
    assert distance([0, 1, 2], [[0], [2], [4]]) == 5


def test_long_signatures_need_little_memory():
    a, b = np.random.default_rng(2).normal(size=(2, 13_000, 2)).cumsum(axis=1)
    align(a[:9], b[:9])
    tracemalloc.start()
    cost, path = align(a, b)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 1e6 < peak < 100e6
    assert ((a[path[:, 0]] - b[path[:, 1]]) ** 2).sum() == pytest.approx(cost, rel=1e-6)


@pytest.mark.parametrize("function", [align, distance])
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.empty((0, 2)), "empty"),
        (np.ones((4, 3)), "equal channels"),
        (np.ones((4, 2, 1)), "equal channels"),
        ([[0, 1], [np.nan, 1]], "NaN"),
        ([[np.inf, 1]], "infinity"),
        ([[1e20, 1]], "apart"),
    ],
)
def test_bad_input_is_named(function, bad, cause):
    with pytest.raises(ValueError, match=cause):
        function(np.ones((5, 2)), bad)
