"""The quantities of one recording from which its kinematic measures are taken."""

import math

import numpy as np

from ageing.methods.parameters import KINEMATIC
from sigstudy.pen.signature import Signature


def kinematics(signature: Signature) -> dict[str, float]:
    """The value of each of `KINEMATIC`; NaN where the recording has none."""
    movement = Movement(signature)
    return {name: float(parameter.value(movement)) for name, parameter in KINEMATIC.items()}


class Movement:
    def __init__(self, signature: Signature) -> None:
        self.signature = signature

    @property
    def size(self) -> float:
        """The ink's radius of gyration. Weighted by path length, it ignores the clock and where the pen rests."""
        signature = self.signature
        points = signature.x + 1j * signature.y
        inked = signature.pen_down[1:] & signature.pen_down[:-1]
        starts, steps = points[:-1][inked], np.diff(points)[inked]
        lengths = np.abs(steps)
        share, middles = lengths / lengths.sum(), starts + steps / 2
        return math.sqrt(share @ (np.abs(middles - share @ middles) ** 2 + lengths**2 / 12))
