"""Thresholds for target error rates, measured on everyone but the subject who is being judged."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sigstudy.runs.models import Run
from sigstudy.studies.models import Subject
from verification.apps import EVALUATION
from verification.methods import Design, Kind, calibrate
from verification.methods.rates import Curve, Point
from verification.results import KINDS, Evaluation

FEWEST_SUBJECTS = 3
_RECENT_RUNS = 50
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


class Conditions(NamedTuple):
    """What a threshold depends on, besides the matcher."""

    references: int
    xy_only: bool = False
    fixed_frame: bool = True

    @classmethod
    def of(cls, design: Design) -> "Conditions":
        return cls(design.references, design.xy_only, design.fixed_frame)


@dataclass(frozen=True)
class Yardstick:
    """The other subjects' error rates in one evaluation."""

    evaluation: Evaluation
    kind: str  # of forgery
    curve: Curve
    subjects: int
    signatures: dict[str, float]  # how many different ones are behind "fmr" and "fnmr"

    @property
    def conditions(self) -> Conditions:
        return Conditions.of(self.evaluation.design)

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

    def probability(self, score: float) -> float:
        """That a signature is genuine, at even odds beforehand. The curve gives each kind's quantiles."""
        samples = []
        for rate, share_below in (("fnmr", self.curve.fnmr), ("fmr", 1 - self.curve.fmr)):
            count = int(np.clip(self.signatures[rate], 1, _QUANTILES))
            samples.append(np.interp((np.arange(count) + 0.5) / count, share_below, self.curve.thresholds))
        return calibrate(*samples).probability(score)

    def point_at(self, score: float) -> Point:
        """The shares of forgeries that score at least this, and of genuine signatures that score less."""
        fmr, fnmr = (np.interp(score, self.curve.thresholds, r) for r in (self.curve.fmr, self.curve.fnmr))
        return Point(score, float(fmr), float(fnmr))


def find_yardstick(subject: Subject, matcher: str, conditions: Conditions) -> Yardstick | None:
    """The latest evaluation under these conditions, or else the default one. None in too small a study."""
    default = Evaluation.latest(subject.study)
    finished = subject.study.runs.filter(kind=EVALUATION, automatic=False, state=Run.State.DONE, erased=False)
    if default is None:
        return None
    # Another protocol answers another question: mixing sessions would make the threshold too strict.
    candidates = [default, *map(Evaluation, finished.order_by("-pk")[:_RECENT_RUNS])]
    wanted = default.design.protocol, conditions
    fitting = [e for e in candidates if (e.design.protocol, Conditions.of(e.design)) == wanted]
    return next(filter(None, (_held_out(e, subject, matcher) for e in [*fitting, default])), None)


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
