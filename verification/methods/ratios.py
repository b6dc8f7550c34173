"""Are a matcher's scores calibrated? Each writer's likelihood ratios come from other writers' scores."""

import math
from typing import NamedTuple

import numpy as np

from sigstudy.pen.signature import Floats
from verification.methods.calibration import calibrate, evenly
from verification.methods.catalogue import Kind
from verification.methods.folds import folds_of
from verification.methods.scores import Scores

FEWEST_SUBJECTS = 3
_TIPPETT_POINTS = 150


class Ratios(NamedTuple):
    """log10 likelihood ratios."""

    genuine: Floats
    forged: Floats

    @property
    def cllr(self) -> float:
        """Brümmer's cost in bits: 0 is perfect, and 1 is what a ratio of 1 for everything costs."""
        costs = (
            np.logaddexp2(0, sign * math.log2(10) * each) for sign, each in zip((-1, 1), self, strict=True)
        )
        return float(sum(map(np.mean, costs)) / 2)

    def tippett(self) -> Floats:
        """Rows of a log10 ratio, and the shares of genuine signatures and of forgeries that reach it."""
        low, high = min(map(np.min, self)), max(map(np.max, self))
        steps = np.unique(np.r_[np.linspace(low, high, _TIPPETT_POINTS), high + 0.001])
        return np.column_stack([steps, *(1 - np.sort(each).searchsorted(steps) / len(each) for each in self)])


def least_cllr(genuine: Floats, forged: Floats) -> float:
    """What the best calibration of these scores that keeps their order would cost."""
    from scipy.optimize import isotonic_regression

    values = np.unique(np.concatenate([genuine, forged]))
    ours, theirs = (
        np.bincount(values.searchsorted(each), minlength=len(values)) / len(each)
        for each in (genuine, forged)
    )
    best = isotonic_regression(ours / (ours + theirs), weights=ours + theirs).x
    return float(
        sum(-share[share > 0] @ np.log2(p[share > 0]) for share, p in ((ours, best), (theirs, 1 - best))) / 2
    )


def cross_validated(trials: Scores, kind: Kind) -> Ratios | None:
    """None unless FEWEST_SUBJECTS have both kinds of score. A missing score is no evidence, and gets 1."""
    tested = trials.by_subject.items()
    if (
        sum(bool(len(own.known(Kind.GENUINE)) and len(own.known(kind))) for _, own in tested)
        < FEWEST_SUBJECTS
    ):
        return None
    folds = folds_of(trials.by_subject)
    fold_of = np.array([folds.get(template.subject, 0) for template in trials.templates])
    scores, in_fold, distinct = [], [], []
    for side in Kind.GENUINE, kind:
        rows = trials.rows[trials.rows["kind"] == side]
        rows = rows[rows["score"].argsort()]
        scores.append(rows["score"])
        in_fold.append(fold_of[rows["template"]])
        counts = [len(np.unique(own.rows["questioned"][own.rows["kind"] == side])) for _, own in tested]
        distinct.append(np.bincount([folds[code] for code, _ in tested], counts).astype(int))
    ratios = Ratios(*map(np.zeros_like, scores))
    for fold in set(folds.values()):
        # A signature that is tested in many trials is still one case.
        training = [
            evenly(own[(places != fold) & np.isfinite(own)], counts.sum() - counts[fold])
            for own, places, counts in zip(scores, in_fold, distinct, strict=True)
        ]
        if not all(map(len, training)):  # this fold has all of one kind
            return None
        calibration = calibrate(*training)
        for found, own, places in zip(ratios, scores, in_fold, strict=True):
            found[places == fold] = np.nan_to_num(calibration.log_ratio(own[places == fold]))
    return ratios
