"""Turn a score into a likelihood ratio, by Platt's logistic calibration, within what the data can support."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sigstudy.pen.signature import Floats

# Each class is represented by at most this many of its quantiles, so a large study takes no longer.
_QUANTILES = 2000
_REACH = 2  # beyond both kinds' quartiles, in their span
_BOUND_STEP = 0.01  # in log10


class Calibration(NamedTuple):
    slope: float
    intercept: float
    lowest: float = -math.inf  # the bounds of `log_ratio`
    highest: float = math.inf

    def log_ratio(self, scores: ArrayLike) -> Floats:
        """log10 of how much likelier such a score is for a genuine signature than for a forgery."""
        return np.clip(
            (self.slope * np.asarray(scores) + self.intercept) / math.log(10), self.lowest, self.highest
        )

    def probability(self, score: float) -> float:
        """That the signature is genuine, where genuine and forged were equally likely beforehand."""
        return float(_logistic(self.log_ratio(score) * math.log(10)))


def calibrate(genuine: ArrayLike, forged: ArrayLike) -> Calibration:
    """Both classes weigh the same. Platt's softened labels keep a small, clean sample from certainty."""
    genuine, forged = np.sort(genuine), np.sort(forged)
    if not (genuine.size and forged.size):
        raise ValueError("Calibration needs at least one genuine score and one forgery score.")
    samples = evenly(genuine, _QUANTILES), evenly(forged, _QUANTILES)
    counts, scores = np.array([len(sample) for sample in samples]), np.concatenate(samples)
    labels = np.repeat([1 - 1 / (len(genuine) + 2), 1 / (len(forged) + 2)], counts)
    low, high = (
        end([np.quantile(each, share) for each in samples]) for end, share in ((min, 0.25), (max, 0.75))
    )
    if high > low:  # a score such as −1e9 for a failure would flatten the line
        scores = scores.clip(low - _REACH * (high - low), high + _REACH * (high - low))
    centre, scale = float(np.median(scores)), float(scores.std()) or 1.0  # a user's scores have any size
    slope, intercept = _line((scores - centre) / scale, labels, np.repeat(1 / counts, counts))
    free = Calibration(slope / scale, intercept - slope * centre / scale)
    return Calibration(free.slope, free.intercept, *empirical_bounds(*map(free.log_ratio, samples)))


def _line(scores: Floats, labels: Floats, weights: Floats) -> list[float]:
    """Newton's method, written out because a page must not wait for scikit-learn to load."""
    terms, line = np.column_stack([scores, np.ones(len(scores))]), np.zeros(2)

    def loss(line: Floats) -> float:
        return float(weights @ (np.logaddexp(0, odds := terms @ line) - labels * odds))

    for _ in range(50):
        p = _logistic(terms @ line)
        step = np.linalg.lstsq(terms.T * (weights * p * (1 - p)) @ terms, terms.T @ (weights * (labels - p)))[
            0
        ]
        while abs(step).max() > 1e-6 and loss(line + step) > loss(line):  # far outliers make it overshoot
            step /= 2
        line += step
        if abs(step).max() < 1e-9:
            break
    return line.tolist()


def empirical_bounds(genuine: Floats, forged: Floats) -> tuple[float, float]:
    """The log10 ratios beyond which one more misleading case would make the system worse than a neutral one.

    These are the empirical lower and upper bounds (ELUB) of Vergeer et al. (2016).
    """
    genuine, forged = np.sort(genuine), np.sort(forged)
    lowest = max(min(genuine[0], forged[0], 0), -math.log10(len(genuine) + 1))
    highest = min(max(genuine[-1], forged[-1], 0), math.log10(len(forged) + 1))
    steps = _BOUND_STEP * np.arange(math.floor(lowest / _BOUND_STEP), math.floor(highest / _BOUND_STEP) + 2)
    missed = (genuine.searchsorted(steps, "right") + 1) / (len(genuine) + 1)
    accepted = (len(forged) - forged.searchsorted(steps, "right") + 1) / (len(forged) + 1)
    worse = steps[missed + 10**steps * accepted > np.minimum(10**steps, 1)]
    low = np.max(worse[worse <= 0] + _BOUND_STEP, initial=steps[0])
    high = np.min(worse[worse >= 0] - _BOUND_STEP, initial=steps[-1])
    return min(float(low), 0.0), max(float(high), 0.0)


def evenly(ordered: Floats, most: int) -> Floats:
    """At most that many of its quantiles."""
    count = min(len(ordered), most)
    return ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(int)]


def _logistic(values: Floats) -> Floats:
    return (1 + np.tanh(values / 2)) / 2
