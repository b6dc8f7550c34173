from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from verification.methods import Pairs, align, explain, score
from verification.methods.along_path import affine_residual, lagged_residuals, residuals
from verification.methods.catalogue import MATCHERS
from verification.methods.differences import align_movements, differences
from verification.methods.fusion import fusion
from verification.methods.movement import COLUMNS
from verification.methods.workspace import Workspace


@pytest.mark.parametrize("points", [1, 2, 40])
def test_lagged_residuals_agree_with_their_twin(points):
    a = np.random.default_rng(points).normal(size=(points, 3))
    later = np.vstack([a, a[-1], a[-1]])[2:]
    assert lagged_residuals(a, 2) == pytest.approx(np.sqrt(abs(a - later)).mean(axis=0) ** 2)


@pytest.mark.parametrize("points", [(1, 1), (1, 9), (9, 2), (30, 45)])
def test_the_affine_residual_agrees_with_its_twin(points):
    rng = np.random.default_rng(points)
    a, b = (rng.normal(size=(n, 3)) for n in points)
    path = align(a, b).path
    weights = sum(1 / np.bincount(side)[side] for side in path.T) / sum(points)
    matched = [
        series[side, :2] - weights @ series[side, :2] for series, side in zip((a, b), path.T, strict=True)
    ]
    left = [
        y - x @ np.linalg.solve(x.T * weights @ x + 1e-3 * np.eye(2), x.T * weights @ y)
        for x, y in (matched, matched[::-1])
    ]
    expected = (weights @ np.sqrt(abs(np.hstack(left)))).mean() ** 2
    assert affine_residual(a, b, path) == pytest.approx(expected, abs=1e-7)


def test_a_residual_is_scaled_by_the_larger_lag_residual(own):
    workspace = Workspace(own.__getitem__)
    a, b, found = workspace[0], workspace[1], differences(workspace, [(0, 1)])
    gaps = residuals(a.functions, b.functions, align_movements(a, b).path)
    for name, columns in COLUMNS.items():
        lagged = max(a.lag_residuals[columns].mean(), b.lag_residuals[columns].mean(), 0.01)
        assert found[name] == pytest.approx([gaps[columns].mean() / np.sqrt(lagged)])


def test_a_slant_costs_the_outline_little(own):
    upright, slanted = (
        explain(own[:5], s).components for s in (own[5], replace(own[5], y=own[5].y + own[5].x / 10))
    )
    assert upright["trajectory"] - slanted["trajectory"] > 3 * abs(upright["outline"] - slanted["outline"])


@pytest.mark.parametrize("noise", [0.1, 1, 100])
def test_a_shaky_hand_does_not_earn_a_stranger_acceptance(noise, own, strangers):
    rng, stranger = np.random.default_rng(0), strangers[0]
    channels = {name: getattr(stranger, name) for name in ("x", "y", "pressure", "azimuth", "altitude")}
    shaky = {
        name: values + rng.normal(0, noise * values.std(), len(values)) for name, values in channels.items()
    }
    for xy_only in (False, True):
        assert score(own[:5], replace(stranger, **shaky), xy_only=xy_only) < MATCHERS["fusion"].threshold


def test_neither_batches_nor_ids_nor_stored_pairs_change_a_score(own):
    workspace = Workspace(own.__getitem__)
    together = fusion(workspace, [0, 1, 2], [3, 4, 5])
    stored = fusion(Workspace(None, Pairs.from_bytes(workspace.pairs.to_bytes())), [0, 1, 2], [3, 4, 5])
    renumbered = fusion(Workspace(own[::-1].__getitem__), [5, 4, 3], [2, 1, 0])
    alone = [fusion(Workspace(own.__getitem__), [0, 1, 2], [id]) for id in (3, 4, 5)]
    for name, place in product(together, range(3)):
        assert together[name][place] == stored[name][place] == alone[place][name][0]
        assert renumbered[name][place] == pytest.approx(together[name][place], abs=1e-6)
