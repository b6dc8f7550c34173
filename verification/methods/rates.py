"""Error rates, as fractions. A signature is accepted when its score is at or above the threshold."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sigstudy.pen.signature import Floats

RESAMPLES = 1000


class Point(NamedTuple):
    threshold: float
    fmr: float  # false match rate: the share of forgeries accepted
    fnmr: float  # false non-match rate: the share of genuine signatures rejected

    @property
    def mean_error(self) -> float:
        return (self.fmr + self.fnmr) / 2


@dataclass(frozen=True, eq=False)
class Curve:
    """The DET curve (and, with 1 − fnmr, the ROC): thresholds rise from accepting all to rejecting all."""

    thresholds: Floats
    fmr: Floats
    fnmr: Floats

    @property
    def equal_error(self) -> Point:
        return self._point(int(_crossing(self.fmr, self.fnmr)))

    @property
    def eer(self) -> float:
        return self.equal_error.mean_error

    def at_fmr(self, target: float) -> Point:
        """The most lenient threshold that accepts no more than `target` of the forgeries."""
        return self._point(int(np.argmax(self.fmr <= _rate(target))))

    def at_fnmr(self, target: float) -> Point:
        """The strictest threshold that rejects no more than `target` of the genuine signatures."""
        return self._point(int(np.flatnonzero(self.fnmr <= _rate(target)).max(initial=0)))

    def thinned(self, points: int = 400) -> "Curve":
        """At most about `points` points, evenly spread on a DET plot's axes, the equal error among them."""
        if len(self.thresholds) <= points:
            return self
        last = len(self.thresholds) - 1

        def travelled(places: np.ndarray | int) -> Floats:
            return _logit(self.fnmr[places]) - _logit(self.fmr[places])

        goals = np.linspace(travelled(0), travelled(last), points)
        spread = _first_place(lambda places: travelled(places) >= goals, points, last)
        crossing = np.clip(_crossing(self.fmr, self.fnmr) + np.arange(-1, 2), 0, last)
        keep = np.unique(np.r_[spread, crossing, last])
        return Curve(self.thresholds[keep], self.fmr[keep], self.fnmr[keep])

    def _point(self, place: int) -> Point:
        return Point(float(self.thresholds[place]), float(self.fmr[place]), float(self.fnmr[place]))


def curve(genuine: ArrayLike, forged: ArrayLike) -> Curve:
    """Thresholds lie midway between neighbouring scores, so a clean gap is split evenly. −∞ passes none."""
    genuine, forged = np.sort(np.asarray(genuine, dtype=float)), np.sort(np.asarray(forged, dtype=float))
    if not (genuine.size and forged.size):
        raise ValueError("Error rates need at least one genuine score and one forgery score.")
    thresholds = _thresholds(np.unique(np.concatenate([genuine, forged])))
    fmr = (len(forged) - forged.searchsorted(thresholds)) / len(forged)
    return Curve(thresholds, fmr, genuine.searchsorted(thresholds) / len(genuine))


def _thresholds(values: Floats) -> Floats:
    values = values[values != -np.inf] if values[-1] != -np.inf else np.zeros(1)
    if not np.isfinite(values).all():
        raise ValueError("Scores must be finite.")
    thresholds = np.append(values[0], np.nextafter(values, np.inf))
    np.maximum(thresholds[1:-1], (values[:-1] + values[1:]) / 2, out=thresholds[1:-1])
    return thresholds


def eer_interval(
    genuine: list[Floats], forged: list[Floats], thresholds: Floats, seed: int = 0
) -> tuple[float, float] | None:
    """The 95% percentile interval of the EER, from resampling subjects: one array of each list a subject.

    None where fewer than two subjects have forgeries, so that there is no spread to see.
    """
    if (eers := resampled_eers(genuine, forged, thresholds, seed)) is None:
        return None
    low, high = np.nanpercentile(eers, [2.5, 97.5])
    return float(low), float(high)


def resampled_eers(
    genuine: list[Floats], forged: list[Floats], thresholds: Floats, seed: int
) -> Floats | None:
    """Of the RESAMPLES, which the seed and the number of subjects fix. NaN for one that lacks a kind."""
    if sum(len(scores) > 0 for scores in forged) < 2:
        return None
    edges = np.r_[thresholds, np.inf]
    rejected, caught = (
        np.column_stack([np.sort(s).searchsorted(edges).astype(np.int32) for s in side])
        for side in (genuine, forged)
    )
    draws, repeats = _resamples(len(genuine), seed)
    usable = (draws @ rejected[-1] > 0) & (draws @ caught[-1] > 0)
    draws, eers = draws[usable], np.full(len(draws), np.nan)
    n_genuine, n_forged = draws @ rejected[-1], draws @ caught[-1]

    def rates_at(places: np.ndarray) -> tuple[Floats, Floats]:
        """Each resample's FMR and FNMR at a threshold of its own."""
        accepted = n_forged - np.einsum("rs,rs->r", draws, caught[places])
        return accepted / n_forged, np.einsum("rs,rs->r", draws, rejected[places]) / n_genuine

    after = _first_place(lambda places: np.less_equal(*rates_at(places)), len(draws), len(thresholds))
    fmr, fnmr = np.stack([rates_at(np.maximum(after - 1, 0)), rates_at(after)], axis=-1)
    eers[usable] = ((fmr + fnmr) / 2)[np.arange(len(draws)), _crossing(fmr, fnmr)]
    return eers.repeat(repeats)


@lru_cache(maxsize=1)
def _resamples(subjects: int, seed: int) -> tuple[Floats, np.ndarray]:
    """(draws, subjects): how often each subject is drawn; and how many of the RESAMPLES are each draw.

    Few subjects allow few different draws, and an evaluation asks for the same ones at every session.
    """
    chances = np.full(subjects, 1 / subjects)
    drawn = np.random.default_rng(seed).multinomial(subjects, chances, RESAMPLES)
    repeats = Counter(map(bytes, drawn))
    draws = np.frombuffer(b"".join(repeats), drawn.dtype).reshape(-1, subjects)
    return draws.astype(float), np.array(list(repeats.values()))


def _crossing(fmr: Floats, fnmr: Floats) -> np.ndarray:
    """Of the two thresholds around the crossing, the one with fewer errors, as FVC2000 defines the EER."""
    after = np.argmax(fmr <= fnmr, axis=-1, keepdims=True)
    before = np.where(np.take_along_axis(fmr == fnmr, after, -1), after, np.maximum(after - 1, 0))
    errors = fmr + fnmr
    return np.where(
        np.take_along_axis(errors, before, -1) <= np.take_along_axis(errors, after, -1), before, after
    )[..., 0]


def _first_place(reached: Callable[[np.ndarray], np.ndarray], searches: int, last: int) -> np.ndarray:
    """Many bisections at once, from 0 to `last`, so that a long curve is read at only a few places."""
    low, high = np.zeros(searches, int), np.full(searches, last)
    while (low < high).any():
        middle = (low + high) // 2
        found = reached(middle)
        low, high = np.where(found, low, np.minimum(middle + 1, high)), np.where(found, middle, high)
    return low


def _logit(rates: Floats) -> Floats:
    return np.log((rates + 1e-4) / (1 - rates + 1e-4))


def _rate(target: float) -> float:
    if not 0 <= target <= 1:
        raise ValueError("A target error rate is a fraction from 0 to 1.")
    return target
