"""Thresholds for target error rates, measured on everyone but the subject who is being judged."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sigstudy.runs.rules import current_runs
from sigstudy.studies.models import Subject
from verification.decisions.conditions import Conditions
from verification.methods import Kind, calibrate
from verification.methods.calibration import Calibration
from verification.methods.catalogue import KINDS
from verification.methods.rates import Curve, Point
from verification.results import Evaluation
from verification.runs import EVALUATION

FEWEST_SUBJECTS = 3
_QUANTILES = 1000


class Target(NamedTuple):
    label: str
    rate: str = ""  # "fmr" or "fnmr"; empty for the equal error
    limit: float = 0.0


TARGETS = {
    "eer": Target("Equal error rates"),
    **{
        f"fmr-{p:g}": Target(f"At most {p:g}% of forgeries accepted", "fmr", p / 100) for p in (10, 5, 1, 0.1)
    },
    **{f"fnmr-{p:g}": Target(f"At most {p:g}% of genuine rejected", "fnmr", p / 100) for p in (10, 5, 1)},
}


class Lack(StrEnum):
    """Why a decision has no measured threshold."""

    UNDER_WAY = "under way"  # the data has changed, or the fitting evaluation has not finished
    NOT_MEASURED = "not measured"  # an evaluation under these conditions would give one
    SMALL_STUDY = "small study"
    MANY_REFERENCES = "many references"  # too few other subjects could be enrolled with as many

    @property
    def is_final(self) -> bool:
        """Whether no evaluation of today's data can give one."""
        return self in (Lack.SMALL_STUDY, Lack.MANY_REFERENCES)


@dataclass(frozen=True)
class Yardstick:
    """The other subjects' error rates in one evaluation."""

    evaluation: Evaluation
    kind: str  # of forgery
    curve: Curve
    subjects: int
    signatures: dict[str, float]  # how many different ones are behind "fmr" and "fnmr"

    @property
    def default_target(self) -> str:
        # Other people's signatures are so easy to reject that their equal error would let skilled forgers in.
        return "eer" if self.kind == "skilled" else "fnmr-5"

    def point(self, target: Target) -> Point:
        if not target.rate:
            return self.curve.equal_error
        return (self.curve.at_fmr if target.rate == "fmr" else self.curve.at_fnmr)(target.limit)

    def resolves(self, target: Target) -> bool:
        return not target.rate or target.limit * self.signatures[target.rate] >= 1

    @cached_property
    def calibration(self) -> Calibration:
        """The curve gives each kind's quantiles."""
        samples = []
        for rate, share_below in (("fnmr", self.curve.fnmr), ("fmr", 1 - self.curve.fmr)):
            count = int(np.clip(self.signatures[rate], 1, _QUANTILES))
            samples.append(np.interp((np.arange(count) + 0.5) / count, share_below, self.curve.thresholds))
        return calibrate(*samples)

    def point_at(self, score: float) -> Point:
        """The shares of forgeries that score at least this, and of genuine signatures that score less."""
        fmr, fnmr = (np.interp(score, self.curve.thresholds, r) for r in (self.curve.fmr, self.curve.fnmr))
        return Point(score, float(fmr), float(fnmr))


def find_yardstick(subject: Subject, conditions: Conditions) -> Yardstick | Lack:
    """From a current evaluation under these very conditions, and the protocol of the default one."""
    default = Evaluation.latest(subject.study)
    if default is None:
        return Lack.UNDER_WAY
    current = sorted(
        map(Evaluation, current_runs(subject.study, EVALUATION)), key=lambda each: each != default
    )
    asked = [each for each in current if conditions.were_asked_of(each, default.design)]
    finished = [each for each in asked if each.run.has_results]
    yardsticks = (
        _held_out(each, subject, conditions.matcher) for each in finished if conditions.hold_in(each)
    )
    if found := next(filter(None, yardsticks), None):
        return found
    if default.run.outdated:
        return Lack.UNDER_WAY
    if not _held_out(default, subject, default.matchers[0]):
        return Lack.SMALL_STUDY
    return Lack.MANY_REFERENCES if finished else Lack.UNDER_WAY if asked else Lack.NOT_MEASURED


def _held_out(evaluation: Evaluation, subject: Subject, matcher: str) -> Yardstick | None:
    scores = evaluation.scores_of(evaluation.code_of(subject.pk), matcher)
    for kind, headline in evaluation.headline(matcher).items():
        genuine, forged = (scores.of(k) if scores else np.empty(0) for k in (Kind.GENUINE, KINDS[kind]))
        others = headline["subjects"] - bool(len(forged))
        if others < FEWEST_SUBJECTS:
            continue
        whole = evaluation.curves(matcher)[kind]
        n_genuine, n_forged = headline["n_genuine"] - len(genuine), headline["n_forged"] - len(forged)
        rejected = np.rint(whole.fnmr * headline["n_genuine"]) - (genuine < whole.thresholds[:, None]).sum(1)
        accepted = np.rint(whole.fmr * headline["n_forged"]) - (forged >= whole.thresholds[:, None]).sum(1)
        curve = Curve(whole.thresholds, accepted / n_forged, rejected / n_genuine)
        trials = 1 if evaluation.design.protocol == "first" else evaluation.design.trials
        return Yardstick(
            evaluation, kind, curve, others, {"fmr": n_forged / trials, "fnmr": n_genuine / trials}
        )
    return None
