"""The error rates that an evaluation reports."""

from dataclasses import dataclass

import numpy as np

from verification.methods.catalogue import Kind
from verification.methods.rates import Curve, Point, curve, eer_interval
from verification.methods.scores import Scores

FIXED_FMRS = (0.1, 0.05, 0.01, 0.001)


@dataclass(frozen=True)
class SubjectRates:
    """`fmr` and `fnmr` are at the common threshold. `eer` and `fmr` are None without forgeries."""

    subject: str
    n_genuine: int
    n_forged: int
    eer: float | None
    fmr: float | None
    fnmr: float


@dataclass(frozen=True)
class Rates:
    """Genuine signatures against one kind of forgery. Rates are fractions; counts are of scores."""

    kind: Kind
    n_genuine: int
    n_forged: int
    eer: float
    threshold: float
    interval: tuple[float, float] | None
    per_writer_eer: float  # with each writer's own best threshold, chosen after seeing the scores
    at_fmr: dict[float, Point]  # only FMRs that the number of different forgeries can resolve
    curve: Curve  # thinned for plotting
    subjects: list[SubjectRates]


def error_rates(scores: Scores, kind: Kind, seed: int = 0) -> Rates | None:
    """None where there are no genuine scores, or none of that kind of forgery."""
    genuine, forged = scores.of(Kind.GENUINE), scores.of(kind)
    if not (len(genuine) and len(forged)):
        return None
    whole = curve(genuine, forged)
    threshold = whole.equal_error.threshold
    tested = {subject: own for subject, own in scores.by_subject.items() if len(own.of(Kind.GENUINE))}
    subjects = [_subject_rates(subject, own, kind, threshold) for subject, own in tested.items()]
    attempts = sum(
        len(np.unique(own.rows["questioned"][own.rows["kind"] == kind])) for own in tested.values()
    )
    sides = ([own.of(side) for own in tested.values()] for side in (Kind.GENUINE, kind))
    return Rates(
        kind=kind,
        n_genuine=len(genuine),
        n_forged=len(forged),
        eer=whole.eer,
        threshold=threshold,
        interval=eer_interval(next(sides), next(sides), whole.thinned(2000).thresholds, seed),
        per_writer_eer=float(np.mean([s.eer for s in subjects if s.eer is not None] or [whole.eer])),
        at_fmr={fmr: whole.at_fmr(fmr) for fmr in FIXED_FMRS if fmr * attempts >= 1},
        curve=whole.thinned(),
        subjects=subjects,
    )


def _subject_rates(subject: str, own: Scores, kind: Kind, threshold: float) -> SubjectRates:
    genuine, forged = own.of(Kind.GENUINE), own.of(kind)
    eer = curve(genuine, forged).eer if len(forged) else None
    fmr = float(np.mean(forged >= threshold)) if len(forged) else None
    return SubjectRates(subject, len(genuine), len(forged), eer, fmr, float(np.mean(genuine < threshold)))
