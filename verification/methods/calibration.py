"""Turn a score into a probability, by Platt's logistic calibration."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sigstudy.pen.signature import Floats

# Each class is represented by at most this many of its quantiles, so a large study takes no longer.
_QUANTILES = 2000


class Calibration(NamedTuple):
    slope: float
    intercept: float

    def probability(self, score: float) -> float:
        """That the signature is genuine, where genuine and forged were equally likely beforehand."""
        return float(_logistic(np.array(self.slope * score + self.intercept)))


def calibrate(genuine: ArrayLike, forged: ArrayLike) -> Calibration:
    """Both classes weigh the same. Platt's softened labels keep a small, clean sample from certainty."""
    genuine, forged = np.sort(genuine), np.sort(forged)
    if not (genuine.size and forged.size):
        raise ValueError("Calibration needs at least one genuine score and one forgery score.")
    samples = _quantiles(genuine), _quantiles(forged)
    counts = np.array([len(sample) for sample in samples])
    labels = np.repeat([1 - 1 / (len(genuine) + 2), 1 / (len(forged) + 2)], counts)
    weights = np.repeat(1 / counts, counts)
    terms = np.column_stack([np.concatenate(samples), np.ones(counts.sum())])
    # Newton's method, written out because a page must not wait for scikit-learn to load.
    line = np.zeros(2)
    for _ in range(25):
        p = _logistic(terms @ line)
        curvature = terms.T * (weights * p * (1 - p)) @ terms
        line += np.linalg.lstsq(curvature, terms.T @ (weights * (labels - p)))[0]
    return Calibration(*line.tolist())


def _quantiles(ordered: Floats) -> Floats:
    count = min(len(ordered), _QUANTILES)
    return ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(int)]


def _logistic(values: Floats) -> Floats:
    return (1 + np.tanh(values / 2)) / 2
