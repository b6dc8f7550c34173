"""Deciding a questioned signature within the web request, so that it never waits for a worker."""

import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from time import sleep
from typing import TYPE_CHECKING

import numpy as np
from django.db import DatabaseError, connection

from sigstudy.pen import Signature
from sigstudy.runs.models import Run
from sigstudy.studies.models import Subject
from sigstudy.studies.signatures import digest_of
from verification import methods
from verification.apps import EVALUATION
from verification.methods.catalogue import FALLBACK_THRESHOLDS, MATCHERS
from verification.methods.rates import Point
from verification.thresholds import TARGETS, Conditions, Target, Yardstick, find_yardstick

if TYPE_CHECKING:
    from verification.methods.explanation import Explanation

# Held by a request that uses the kernels: two threads that import numba at once can see it half loaded.
KERNELS = threading.Lock()
_POLL_SECONDS = 3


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
    """For a background thread of a web process, so that its first decision does not wait for the kernels.

    It waits for the first finished evaluation, by when a worker has compiled them.
    """
    while not _has_evaluated():
        sleep(_POLL_SECONDS)
    t = np.linspace(0, 1, 100)
    example = Signature(t, np.cos(9 * t), np.sin(7 * t), pen_down=t >= 0, pressure=1 + t)
    for matcher in MATCHERS:
        explain([example], example, matcher, Conditions(1))


def _has_evaluated() -> bool:
    with closing(connection), suppress(DatabaseError):
        return Run.objects.filter(kind=EVALUATION, state=Run.State.DONE).exists()
    return False
