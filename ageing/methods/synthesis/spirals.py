"""A second task: a spiral, and what illness and a cognitive score do to it."""

from dataclasses import astuple, dataclass, replace

import numpy as np

from .writing import Movement

SPIRAL = "spiral"

# What is planted.
TREMOR_FACTOR = 3.0  # a patient's over a control's
STRAYING_FACTOR = 4.0  # the same, for how far the pen misses its targets
SHRINKING_PER_YEAR = 0.2  # of a patient's log size
SLOWING_PER_POINT = 0.05  # of the log duration, for each point that the score is lower
USUAL_SCORE = 24

_STROKES, _TURN = 9, 2 * np.pi / 3
_INTERVAL = 0.42  # seconds between speed peaks; a quicker rhythm would pass for tremor
_TREMOR, _STRAYING = 0.005, 0.055  # in spacings, so that shrinking changes neither


@dataclass(frozen=True)
class Drawer:
    """Someone's way of drawing. The first five are natural logarithms, and the spacing is in mm."""

    spacing: float
    pace: float
    tremor: float
    straying: float
    force: float
    azimuth: float
    altitude: float

    @classmethod
    def invent(cls, rng: np.random.Generator, left_handed: bool) -> "Drawer":
        means = [
            np.log(9),
            0,
            np.log(_TREMOR),
            np.log(_STRAYING),
            np.log(420),
            235 if left_handed else 130,
            56,
        ]
        return cls(*rng.normal(means, [0.1, 0.06, 0.2, 0.15, 0.17, 15, 6]))

    def varied(self, rng: np.random.Generator) -> "Drawer":
        """The step from habit to a session, or from a session to one spiral."""
        return Drawer(*rng.normal(astuple(self), [0.02, 0.02, 0.08, 0.05, 0.05, 3, 1.5]))

    def ill(self, years: float) -> "Drawer":
        return replace(
            self,
            spacing=self.spacing - SHRINKING_PER_YEAR * years,
            tremor=self.tremor + np.log(TREMOR_FACTOR),
            straying=self.straying + np.log(STRAYING_FACTOR),
        )

    def scoring(self, score: int) -> "Drawer":
        return replace(self, pace=self.pace + SLOWING_PER_POINT * (USUAL_SCORE - score))


def plan_spiral(drawer: Drawer, rng: np.random.Generator) -> Movement:
    """Outwards, in overlapping arcs between targets that lie near an Archimedean spiral."""
    spacing, angle = np.exp(drawer.spacing), _TURN * np.arange(_STROKES + 1)
    radius = 0.4 + angle / (2 * np.pi) + rng.normal(0, np.exp(drawer.straying), len(angle))
    chord = np.diff(spacing * radius * np.exp(1j * angle))
    theta_s = np.angle(chord) - _TURN / 2
    span = _INTERVAL * np.exp(drawer.pace + rng.normal(0, 0.04, _STROKES))
    mu = np.log(2.8 * _INTERVAL) + drawer.pace + rng.normal(0, 0.04, _STROKES)
    sigma = rng.normal(0.24, 0.008, _STROKES)
    t0 = np.cumsum(span) - span / 2 - np.exp(mu - sigma**2)
    length = np.abs(chord) / np.sinc(_TURN / (2 * np.pi))
    grip = rng.normal([drawer.force, drawer.azimuth, drawer.altitude], [0.07, 1.5, 1.0], (_STROKES, 3))
    grip[:, 0] = np.exp(grip[:, 0])
    return Movement(
        strokes=np.column_stack([t0, length, theta_s, theta_s + _TURN, mu, sigma]),
        grip=grip,
        lifted=np.zeros(_STROKES, bool),
        tremor_mm=spacing * np.exp(drawer.tremor),
        slowness=3 * np.exp(drawer.pace),
    )
