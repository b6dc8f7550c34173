"""Deciding a questioned signature within the web request, so that it never waits for a worker."""

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sigstudy.pen import Signature
from sigstudy.studies.models import Subject
from sigstudy.studies.signatures import digest_of
from verification import methods
from verification.methods.catalogue import FALLBACK_THRESHOLDS, MATCHERS
from verification.methods.rates import Point
from verification.thresholds import TARGETS, Conditions, Target, Yardstick, find_yardstick

if TYPE_CHECKING:
    from verification.methods.explanation import Explanation

# Held by a request that uses the kernels: two threads that import numba at once can see it half loaded.
KERNELS = threading.Lock()
_warm = threading.Event()


@dataclass(frozen=True)
class Decision:
    explanation: "Explanation"
    conditions: Conditions
    yardstick: Yardstick | None  # None: the matcher's built-in threshold is used
    target: Target
    threshold: float
    is_copy: bool  # of a reference, point for point

    @property
    def accepted(self) -> bool:
        return self.explanation.score >= self.threshold

    @property
    def probability(self) -> float | None:
        return self.yardstick.probability(self.explanation.score) if self.yardstick else None

    @property
    def standing(self) -> Point | None:
        return self.yardstick.point_at(self.explanation.score) if self.yardstick else None

    @property
    def alternatives(self) -> list[tuple[Target, Point]]:
        """The chosen target, and every other that the evaluation is large enough to measure."""
        if not (yardstick := self.yardstick):
            return []
        return [
            (t, yardstick.point(t)) for t in TARGETS.values() if t == self.target or yardstick.resolves(t)
        ]

    @property
    def target_is_measurable(self) -> bool:
        return bool(self.yardstick and self.yardstick.resolves(self.target))


def decide(
    subject: Subject, references: list[Signature], questioned: Signature, matcher: str, target: str = ""
) -> Decision:
    """`target` is a key of TARGETS, or empty for the one that suits the study."""
    # Another kind of device has another scale of size and of pressure.
    same_scale = all(reference.recording.unit == questioned.recording.unit for reference in references)
    lacks_pressure = questioned.pressure is None and any(r.pressure is not None for r in references)
    conditions = Conditions(len(references), xy_only=lacks_pressure or not same_scale, fixed_frame=same_scale)
    explanation = explain(references, questioned, matcher, conditions)
    yardstick = find_yardstick(subject, matcher, conditions)
    if yardstick and not target and not yardstick.resolves(TARGETS[yardstick.default_target]):
        yardstick = None
    chosen = TARGETS[target or (yardstick.default_target if yardstick else "eer")]
    threshold = yardstick.point(chosen).threshold if yardstick else FALLBACK_THRESHOLDS[matcher]
    is_copy = digest_of(questioned) in map(digest_of, references)
    return Decision(explanation, conditions, yardstick, chosen, threshold, is_copy)


def explain(
    references: list[Signature], questioned: Signature, matcher: str, conditions: Conditions
) -> "Explanation":
    with KERNELS:
        return methods.explain(
            references, questioned, matcher, xy_only=conditions.xy_only, fixed_frame=conditions.fixed_frame
        )


def warm_up() -> None:
    """Loads the kernels in the background, once a process, while the user is on their way to a decision."""

    def load() -> None:
        t = np.linspace(0, 1, 100)
        example = Signature(t, np.cos(9 * t), np.sin(7 * t), pen_down=t >= 0, pressure=1 + t)
        for matcher in MATCHERS:
            for xy_only in (False, True):
                explain([example], example, matcher, Conditions(1, xy_only))

    if not _warm.is_set():
        _warm.set()
        threading.Thread(target=load, name="warm-up").start()
