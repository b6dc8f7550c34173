"""Error rates, as fractions. A signature is accepted when its score is at or above the threshold."""

from dataclasses import dataclass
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
        return self._point(int(np.flatnonzero(self.fnmr <= _rate(target))[-1]))

    def thinned(self, points: int = 400) -> "Curve":
        """At most about `points` points, evenly spread on a DET plot's axes, the equal error among them."""
        if len(self.thresholds) <= points:
            return self
        travelled = _logit(self.fnmr) - _logit(self.fmr)
        spread = np.searchsorted(travelled, np.linspace(travelled[0], travelled[-1], points))
        crossing = np.clip(_crossing(self.fmr, self.fnmr) + np.arange(-1, 2), 0, len(travelled) - 1)
        keep = np.unique(np.r_[spread, crossing, len(travelled) - 1])
        return Curve(self.thresholds[keep], self.fmr[keep], self.fnmr[keep])

    def _point(self, place: int) -> Point:
        return Point(float(self.thresholds[place]), float(self.fmr[place]), float(self.fnmr[place]))


def curve(genuine: ArrayLike, forged: ArrayLike) -> Curve:
    """Thresholds lie midway between neighbouring scores, so a clean gap is split evenly."""
    genuine, forged = np.asarray(genuine, dtype=float), np.asarray(forged, dtype=float)
    if not (genuine.size and forged.size):
        raise ValueError("Error rates need at least one genuine score and one forgery score.")
    values = np.unique(np.r_[genuine, forged])
    if not np.isfinite(values).all():
        raise ValueError("Scores must be finite.")
    just_above = np.nextafter(values, np.inf)
    thresholds = np.r_[values[0], np.maximum((values[:-1] + values[1:]) / 2, just_above[:-1]), just_above[-1]]
    accepted = len(forged) - _below(forged, thresholds)
    return Curve(thresholds, accepted / len(forged), _below(genuine, thresholds) / len(genuine))


def eer_interval(
    genuine: list[Floats], forged: list[Floats], thresholds: Floats, seed: int = 0
) -> tuple[float, float] | None:
    """The 95% percentile interval of the EER, from resampling subjects: one array of each list a subject.

    None where fewer than two subjects have forgeries, so that there is no spread to see.
    """
    if sum(len(scores) > 0 for scores in forged) < 2:
        return None
    subjects = len(genuine)
    draws = np.random.default_rng(seed).multinomial(subjects, np.full(subjects, 1 / subjects), RESAMPLES)
    edges = np.r_[thresholds, np.inf]
    rejected, caught = (
        draws @ np.array([_below(s, edges) for s in side], float) for side in (genuine, forged)
    )
    usable = (rejected[:, -1] > 0) & (caught[:, -1] > 0)
    rejected, caught = rejected[usable], caught[usable]
    fnmr, fmr = rejected / rejected[:, -1:], (caught[:, -1:] - caught) / caught[:, -1:]
    eers = ((fmr + fnmr) / 2)[np.arange(len(fmr)), _crossing(fmr, fnmr)]
    low, high = np.percentile(eers, [2.5, 97.5])
    return float(low), float(high)


def _crossing(fmr: Floats, fnmr: Floats) -> np.ndarray:
    """Of the two thresholds around the crossing, the one with fewer errors, as FVC2000 defines the EER."""
    after = np.argmax(fmr <= fnmr, axis=-1, keepdims=True)
    before = np.where(np.take_along_axis(fmr == fnmr, after, -1), after, np.maximum(after - 1, 0))
    errors = fmr + fnmr
    return np.where(
        np.take_along_axis(errors, before, -1) <= np.take_along_axis(errors, after, -1), before, after
    )[..., 0]


def _below(scores: Floats, thresholds: Floats) -> np.ndarray:
    return np.searchsorted(np.sort(scores), thresholds)


def _logit(rates: Floats) -> Floats:
    return np.log((rates + 1e-4) / (1 - rates + 1e-4))


def _rate(target: float) -> float:
    if not 0 <= target <= 1:
        raise ValueError("A target error rate is a fraction from 0 to 1.")
    return target
