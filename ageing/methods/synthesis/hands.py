"""A writer's habits, how they vary between signatures, and how they age."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.signature import Floats

from .letters import compose

# The standard deviation of each habit between two signatures of one session. Lengths are in x-heights and
# angles in radians, but the pen's azimuth and altitude are in degrees; size, pace, wait and force are natural
# logarithms.
MOVE_SPREAD = {
    "advance": 0.10,
    "height": 0.11,
    "turn": 0.15,
    "wait": 0.07,
    "mu": 0.04,
    "sigma": 0.008,
    "force": 0.07,
    "azimuth": 1.5,
    "altitude": 1.0,
    "firmness": 0.04,
}
STYLE_SPREAD = {
    "size": 0.04,
    "aspect": 0.035,
    "slant": 0.035,
    "rotation": 0.025,
    "pace": 0.02,
    "mu": 0.012,
    "sigma": 0.003,
    "force": 0.07,
    "azimuth": 4.0,
    "altitude": 2.0,
}
_MOVE_SPREAD, _STYLE_SPREAD = np.array([*MOVE_SPREAD.values()]), np.array([*STYLE_SPREAD.values()])

# What one unit of wear does. It is the difference between a writer of 20 and one of 64.
SPLIT_SHARE = 0.42  # of the moves, made as two shorter strokes
MU_CHANGE = -0.22
SIZE_CHANGE = -0.15  # of the log size
TREMOR_MM = 0.05


@dataclass(frozen=True)
class Hand:
    """`moves` is (K + 1, len(MOVE_SPREAD)), with the landing point first; `style` is (len(STYLE_SPREAD),)."""

    moves: Floats
    style: Floats
    lifted: NDArray[np.bool_]

    @classmethod
    def invent(cls, rng: np.random.Generator, left_handed: bool) -> "Hand":
        advance, height, turn = compose(rng, moves=int(rng.integers(17, 21))).T
        lifted = np.isnan(turn)
        reach = np.hypot(advance, np.diff(height, prepend=height[0] - 1))
        count = len(turn)
        moves = {
            "advance": advance + rng.normal(0, 0.1, count),
            "height": height + rng.normal(0, 0.1, count),
            "turn": np.where(lifted, -0.3, turn) + rng.normal(0, 0.15, count),
            # Long moves take longer, though far less than in proportion.
            "wait": 0.2 * np.log(reach / 2) + 0.3 * lifted + rng.normal(0, 0.07, count),
            "mu": 0.2 * np.log(reach / 2) + rng.normal(0, 0.06, count),
            "sigma": rng.normal(0, 0.015, count),
            "force": -0.12 * np.sign(np.diff(height, prepend=height[0])) + rng.normal(0, 0.13, count),
            "azimuth": rng.normal(0, 2.5, count),
            "altitude": rng.normal(0, 1.5, count),
            # Evenly spread, so that a given wear splits nearly the same share of everyone's moves.
            "firmness": (rng.permutation(count) + rng.random()) / count,
        }
        style = {
            "size": rng.normal(np.log(3.6), 0.12),
            "aspect": rng.normal(0.05, 0.12),
            "slant": rng.normal(0.0 if left_handed else 0.3, 0.17),
            "rotation": rng.normal(0.07, 0.07),
            "pace": rng.normal(0, 0.045),
            "mu": rng.normal(-1.72, 0.045),
            "sigma": rng.normal(0.24, 0.012),
            "force": rng.normal(np.log(420), 0.17),
            "azimuth": rng.normal(235 if left_handed else 130, 15),
            "altitude": rng.normal(56, 6),
        }
        return cls(
            np.column_stack([moves[name] for name in MOVE_SPREAD]),
            np.array([style[name] for name in STYLE_SPREAD]),
            lifted,
        )

    def varied(self, rng: np.random.Generator, moves: float, style: float) -> "Hand":
        """A random step away, in multiples of the spread between two signatures."""
        return Hand(
            self.moves + moves * _MOVE_SPREAD * rng.standard_normal(self.moves.shape),
            self.style + style * _STYLE_SPREAD * rng.standard_normal(self.style.shape),
            self.lifted,
        )

    def imitated(self, rng: np.random.Generator) -> "Hand":
        """A practised forger's version: a little off in shape, rhythm, pressure and grip, and slower."""
        clumsiness = rng.uniform(0.35, 1.3)
        copy = self.varied(rng, moves=2.4 * clumsiness, style=3.5 * clumsiness)
        copy.style[list(STYLE_SPREAD).index("pace")] += 0.35 * clumsiness * rng.uniform(0.3, 1)
        return copy
