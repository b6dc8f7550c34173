"""The error rates that an evaluation reports."""

from dataclasses import dataclass

import numpy as np

from verification.methods.catalogue import Kind
from verification.methods.rates import Curve, Point, curve, eer_interval
from verification.methods.scores import Scores

FIXED_FMRS = (0.1, 0.05, 0.01, 0.001)


@dataclass(frozen=True)
class SubjectRates:
    """`fmr` and `fnmr` are at the common threshold. A rate is None without the scores that it needs."""

    subject: str
    n_genuine: int
    n_forged: int
    eer: float | None
    fmr: float | None
    fnmr: float | None


@dataclass(frozen=True)
class Rates:
    """Genuine signatures against one kind of forgery. Rates are fractions; counts are of scores."""

    kind: Kind
    n_genuine: int
    n_forged: int
    eer: float
    threshold: float
    interval: tuple[float, float] | None
    per_writer_eer: float | None  # with each writer's own best threshold, chosen after seeing the scores
    at_fmr: dict[float, Point]  # only FMRs that the number of different forgeries can resolve
    curve: Curve  # thinned for plotting
    subjects: list[SubjectRates]
    n_missing: int = 0  # of those scores; each counts as a rejection


def error_rates(scores: Scores, kind: Kind, seed: int = 0) -> Rates | None:
    """None where there are no genuine scores, or none of that kind of forgery."""
    n_genuine, n_forged = (
        int(np.count_nonzero(scores.rows["kind"] == side)) for side in (Kind.GENUINE, kind)
    )
    if not (n_genuine and n_forged):
        return None
    tested = scores.by_subject
    attempts = sum(
        len(np.unique(own.rows["questioned"][own.rows["kind"] == kind])) for own in tested.values()
    )
    whole = curve(scores.of(Kind.GENUINE), scores.of(kind))
    equal, plotted, thresholds = whole.equal_error, whole.thinned(), whole.thinned(2000).thresholds
    at_fmr = {fmr: whole.at_fmr(fmr) for fmr in FIXED_FMRS if fmr * attempts >= 1}
    del whole  # a large study's is tens of megabytes, and so are the resamples
    subjects = [_subject_rates(subject, own, kind, equal.threshold) for subject, own in tested.items()]
    genuine, forged = ([own.of(side) for own in tested.values()] for side in (Kind.GENUINE, kind))
    return Rates(
        kind=kind,
        n_genuine=n_genuine,
        n_forged=n_forged,
        eer=equal.mean_error,
        threshold=equal.threshold,
        interval=eer_interval(genuine, forged, thresholds, seed),
        per_writer_eer=float(np.mean(eers))
        if (eers := [s.eer for s in subjects if s.eer is not None])
        else None,
        at_fmr=at_fmr,
        curve=plotted,
        subjects=subjects,
        n_missing=n_genuine + n_forged - len(scores.known(Kind.GENUINE)) - len(scores.known(kind)),
    )


def _subject_rates(subject: str, own: Scores, kind: Kind, threshold: float) -> SubjectRates:
    genuine, forged = own.of(Kind.GENUINE), own.of(kind)
    eer = curve(genuine, forged).eer if len(forged) and len(genuine) else None
    fmr = float(np.mean(forged >= threshold)) if len(forged) else None
    fnmr = float(np.mean(genuine < threshold)) if len(genuine) else None
    return SubjectRates(subject, len(genuine), len(forged), eer, fmr, fnmr)
