"""What a threshold depends on, and the evaluation that measures it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sigstudy.pen import Signature
from verification.methods import Design
from verification.methods.equipment import Equipment
from verification.results import Evaluation


class Conditions(NamedTuple):
    matcher: str
    references: int
    xy_only: bool = False
    fixed_frame: bool = True
    dimensions: int = Design.dimensions

    @classmethod
    def of_decision(
        cls, matcher: str, references: Sequence[Signature], questioned: Signature, usual: Equipment | None
    ) -> "Conditions":
        """Pressure and angles count only if every signature comes from the study's `usual` kind of device."""
        kinds = {Equipment.of(signature) for signature in (*references, questioned)}
        xy_only = len(kinds | {usual or Equipment.of(questioned)}) > 1 or Equipment.of(questioned).xy_only
        return cls(matcher, len(references), xy_only, fixed_frame=len({kind.unit for kind in kinds}) == 1)

    def were_asked_of(self, evaluation: Evaluation, default: Design) -> bool:
        """Whether it is, or stands in for, the evaluation that `design_like` would start."""
        design = evaluation.design
        return (
            (design.task, design.protocol, design.references)
            == (default.task, default.protocol, self.references)
            and self.matcher in evaluation.matchers
            and (self.xy_only == design.xy_only or self.hold_in(evaluation))
            and (  # it alone uses these
                (self.fixed_frame, self.dimensions) == (design.fixed_frame, design.dimensions)
                or self.matcher != "eigenspace"
            )
        )

    def hold_in(self, evaluation: Evaluation) -> bool:
        """Whether its scores came from these channels. Its subjects may have had only x, y and time."""
        equipment = equipment_of(evaluation)
        return self.xy_only == (evaluation.design.xy_only or bool(equipment and equipment.xy_only))

    def design_like(self, default: Design) -> Design:
        """Another protocol answers another question: mixing sessions would make the threshold too strict."""
        changed = {"references": self.references, "xy_only": self.xy_only, "fixed_frame": self.fixed_frame}
        return replace(default, **changed, ageing=False)  # type: ignore[arg-type]


def equipment_of(evaluation: Evaluation | None) -> Equipment | None:
    """That of most of its subjects."""
    found = evaluation and evaluation.run.summary.get("equipment")
    return Equipment(**found) if found else None
