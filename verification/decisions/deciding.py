"""Deciding a questioned signature within the web request, so that it never waits for a worker."""

from contextlib import closing, suppress
from dataclasses import dataclass
from time import sleep
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db import DatabaseError, connection

from sigstudy.pen import Signature
from sigstudy.runs.models import Run
from sigstudy.studies.models import Subject
from verification import methods
from verification.decisions.conditions import Conditions, equipment_of
from verification.decisions.thresholds import TARGETS, Lack, Target, Yardstick, find_yardstick
from verification.kernels import KERNELS
from verification.methods import Design
from verification.methods.catalogue import MATCHERS
from verification.methods.equipment import Equipment
from verification.methods.rates import Point
from verification.results import Evaluation
from verification.runs import EVALUATION

if TYPE_CHECKING:
    from verification.methods.explanation import Explanation

_POLL_SECONDS = 3


@dataclass(frozen=True)
class Decision:
    explanation: "Explanation"
    conditions: Conditions
    yardstick: Yardstick | None
    lack: Lack | None  # why there is no yardstick
    target: Target
    # None: it waits for an evaluation. Without a yardstick, the matcher's built-in one.
    threshold: float | None
    is_copy: bool  # of a reference, point for point
    other_equipment: bool  # than most of the study's signatures have

    @property
    def accepted(self) -> bool | None:
        return None if self.threshold is None else self.explanation.score >= self.threshold

    @property
    def verdict(self) -> str:
        return {True: "accepted", False: "rejected", None: "not decided"}[self.accepted]

    @property
    def probability(self) -> float | None:
        return self.yardstick.calibration.probability(self.explanation.score) if self.yardstick else None

    @property
    def log_ratio(self) -> float | None:
        """log10 of the likelihood ratio."""
        return float(self.yardstick.calibration.log_ratio(self.explanation.score)) if self.yardstick else None

    @property
    def ratio_is_bounded(self) -> bool:
        return bool(
            self.yardstick
            and self.log_ratio in (self.yardstick.calibration.lowest, self.yardstick.calibration.highest)
        )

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
    usual = equipment_of(Evaluation.latest(subject.study))
    conditions = Conditions.of_decision(matcher, references, questioned, usual)
    found = find_yardstick(subject, conditions)
    if isinstance(found, Yardstick) and not target and not found.resolves(TARGETS[found.default_target]):
        found = Lack.SMALL_STUDY
    if isinstance(found, Yardstick):
        yardstick, lack, chosen = found, None, TARGETS[target or found.default_target]
        threshold: float | None = found.point(chosen).threshold
    else:
        yardstick, lack, chosen = None, found, TARGETS[target or "eer"]
        threshold = MATCHERS[matcher].threshold if found.is_final else None
    return Decision(
        explain(references, questioned, conditions),
        conditions,
        yardstick,
        lack,
        chosen,
        threshold,
        is_copy=any(questioned.digest == reference.digest for reference in references),
        other_equipment=any(usual not in (None, Equipment.of(each)) for each in (*references, questioned)),
    )


def explain(references: list[Signature], questioned: Signature, conditions: Conditions) -> "Explanation":
    options: dict[str, Any] = {name: getattr(conditions, name) for name in Design().options}
    with KERNELS:
        return methods.explain(references, questioned, conditions.matcher, **options)


def warm_up() -> None:
    """For a background thread of a web process, so that its first decision does not wait for the kernels.

    It waits for the first finished evaluation, by when a worker has compiled them.
    """
    while not _has_evaluated():
        sleep(_POLL_SECONDS)
    t = np.linspace(0, 1, 100)
    example = Signature(t, np.cos(9 * t), np.sin(7 * t), pen_down=t >= 0, pressure=1 + t)
    for matcher in MATCHERS:
        explain([example], example, Conditions(matcher, 1))


def _has_evaluated() -> bool:
    with closing(connection), suppress(DatabaseError):
        return Run.objects.filter(kind=EVALUATION, state=Run.State.DONE).exists()
    return False
