"""Action plans of cursive shapes, and the meaningless strings made of them.

A move is (advance, height, turn): the next virtual target lies `advance` to the right of the last one at
`height` above the baseline, both in x-heights, and the pen reaches it on an arc that turns by `turn` radians
anticlockwise. A move whose turn is AIR is made with the pen lifted.
"""

import math

import numpy as np

from sigstudy.pen.signature import Floats

Move = tuple[float, float, float]

AIR = math.nan

_BOWL: list[Move] = [(1.5, 1.1, -1.0), (-0.95, -0.1, 1.9)]
_TAIL: list[Move] = [(-0.6, -2.0, -1.2), (0.5, 0.2, -1.7)]

SMALL: dict[str, list[Move]] = {
    "a": [*_BOWL, (0.95, 1.1, 1.2), (0.0, -0.1, 0.8)],
    "d": [*_BOWL, (1.1, 2.7, 1.2), (-0.1, -0.1, 0.8)],
    "e": [(1.3, 1.2, 1.9), (-0.45, -0.1, 1.9)],
    "h": [(1.3, 2.8, 1.4), (-0.5, -0.1, 0.7), (0.8, 1.1, -1.4), (0.05, -0.1, 0.3)],
    "i": [(0.9, 1.2, 1.1), (0.0, -0.1, 0.7)],
    "j": [(1.0, 1.2, 1.0), *_TAIL],
    "l": [(1.4, 2.9, 1.5), (-0.5, -0.1, 1.4)],
    "n": [(0.8, 1.15, -0.9), (-0.05, -0.1, -0.5), (0.85, 1.15, -1.4), (0.05, -0.1, 0.3)],
    "o": [*_BOWL, (0.8, 1.2, 1.9)],
    "r": [(0.8, 1.3, 0.7), (0.7, 1.0, 1.2), (0.0, -0.1, 1.2)],
    "s": [(1.0, 1.3, 0.7), (-0.1, -0.1, -1.9)],
    "u": [(0.8, 1.15, 1.0), (0.0, -0.1, 0.8), (0.8, 1.15, 1.2), (0.0, -0.1, 0.7)],
}

# Each capital has the height at which the pen lands, then its moves.
CAPITALS: list[tuple[float, list[Move]]] = [
    (-0.2, [(1.7, 3.8, 0.5), (0.5, -0.3, 0.2), (-1.7, 1.3, 1.5), (2.0, 0.9, -0.6)]),
    (-0.2, [(1.0, 3.6, 0.4), (0.4, 0.5, 0.3), (1.2, 3.5, 0.3), (0.3, -0.2, 0.5)]),
    (2.4, [(1.6, 3.8, 1.7), (-1.9, 1.4, 1.9), (1.4, -0.3, 1.8)]),
    (0.0, [(2.4, 3.8, 1.2), (-0.9, 2.2, 1.9), (0.5, -0.2, -1.9), (-1.8, 0.7, -1.2), (2.4, 0.3, 0.4)]),
    (2.3, [(2.0, 3.8, 1.8), (-1.5, -0.2, -0.5), (-0.8, 0.5, -1.9), (2.5, -0.3, 0.6)]),
    (0.3, [(0.9, 3.8, -1.7), (-0.3, -2.0, -0.7), (-0.9, -0.6, -1.9), (1.7, 0.5, -0.4)]),
    (3.3, [(-0.2, -0.3, 0.2), (0.5, 3.7, -0.8), (1.4, 2.7, -1.6), (-1.4, 1.6, -1.3), (1.6, -0.2, 0.5)]),
    (3.5, [(0.3, -0.3, 0.6), (1.0, 2.6, 0.6), (0.3, -0.3, 0.6), (1.1, 3.7, 1.0)]),
    (3.2, [(-0.2, -0.3, 0.1), (1.9, 0.9, 1.5), (-0.6, 3.8, 1.7), (-1.8, 2.2, 1.4), (2.7, 0.2, AIR)]),
    (3.6, [(-1.3, 2.4, 1.9), (1.0, 1.9, 0.9), (-1.3, 0.2, 1.9), (1.9, -0.1, 1.3)]),
    (3.6, [(-0.2, -0.3, 0.1), (1.8, 3.5, AIR), (-1.7, 1.4, -0.6), (1.7, -0.2, 0.7)]),
]


def compose(rng: np.random.Generator, moves: int) -> Floats:
    """A signature's action plan of about `moves` moves: capitals, small letters and a flourish.

    Returns (K + 1, 3); the first row is the landing point.
    """
    height, capital = CAPITALS[rng.integers(len(CAPITALS))]
    plan = [(0.0, height, 0.0), *capital]
    second_word = rng.integers(6, moves - 8) if rng.random() < 0.6 else moves
    while len(plan) < moves - 3:
        if len(plan) >= second_word:
            height, capital = CAPITALS[rng.integers(len(CAPITALS))]
            plan += [(2.2, height, AIR), *capital]
            second_word = moves
        elif rng.random() < 0.1:
            plan.append((0.7, 0.2, AIR))
        plan += SMALL[rng.choice(list(SMALL))]
    return np.array(plan + _flourish(rng, width=sum(move[0] for move in plan)))


def _flourish(rng: np.random.Generator, width: float) -> list[Move]:
    back = width * rng.uniform(0.6, 0.95)
    flourishes: list[list[Move]] = [
        [(1.8, 0.9, 1.0), (-back, -1.2, -0.5), (back + 1, -1.0, -0.3)],
        [(1.5, 0.6, 0.9), (-back, -1.1, AIR), (back + 1, -0.7, -0.25)],
        [(1.6, 2.0, 1.6), (-back, 1.7, 0.5), (back * 0.8, -1.1, 0.6)],
        [(1.2, 1.3, 1.0), (0.1, -0.1, 0.8), (4.0, 1.2, 0.7)],
        [(1.3, 1.2, 1.0), (-0.8, -2.2, -1.0), (-back * 0.7, -0.9, -0.6)],
    ]
    return flourishes[rng.integers(len(flourishes))]
