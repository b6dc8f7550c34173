import numpy as np
import pytest
from scipy.ndimage import correlate1d
from scipy.stats import zscore

from verification.methods.movement import _filtered, _standardised


@pytest.mark.parametrize("points", [2, 5, 60])
def test_the_kernels_agree_with_scipy(points):
    rng = np.random.default_rng(points)
    rows, weights = rng.normal(100, 3, (3, points)), rng.random(9)
    rows[1] = np.nan
    np.testing.assert_allclose(_filtered(rows, weights), correlate1d(rows, weights, mode="nearest"))
    np.testing.assert_allclose(_standardised(rows), zscore(rows, axis=1).T)


def test_a_constant_channel_standardises_to_zero():
    assert not _standardised(np.full((1, 2000), 12345.678)).any()
