"""What a fit returns."""

from dataclasses import dataclass

import numpy as np

from ageing.methods.cleaning import Indices
from ageing.methods.settings import FitSettings
from sigstudy.pen.signature import Floats

MAX_LENGTH_RATIO = 3.0


@dataclass(frozen=True, eq=False)
class FitResult:
    """Strokes and the filtered pen-down signal that they fit, in the signature's own clock and units."""

    strokes: Floats  # (N, 6): t0, D, theta_s, theta_e, mu, sigma; in order of peak time
    time: Floats  # (n,) seconds, at `rate_hz` within each pen stroke
    velocity: Floats  # (n, 2)
    bounds: Indices  # pen stroke k is the samples bounds[k]:bounds[k + 1]
    rate_hz: float
    tempo_hz: float  # the cut-off that suits the writing's tempo
    follows_tempo: bool  # whether slowing would lower the cut-off in proportion
    snr_db: float  # of the sum of all strokes against `velocity`
    snr_budget_db: float  # the same with one stroke for each speed peak
    settings: FitSettings

    @property
    def cutoff_hz(self) -> float:
        return self.settings.cutoff_hz or self.tempo_hz

    @property
    def length_ratio(self) -> float:
        """ΣD over the length of the ink. Far above 1, strokes cancel each other or lie mostly in the air."""
        return float(self.strokes[:, 1].sum() * self.rate_hz / np.hypot(*self.velocity.T).sum())

    @property
    def flaw(self) -> str:
        """Why the parameters should not be trusted; empty for a good fit."""
        if self.snr_db < (target := self.settings.target_snr_db):
            return f"The fit stopped at {self.snr_db:.2f} dB, short of the {target:g} dB target."
        if (ratio := self.length_ratio) > MAX_LENGTH_RATIO:
            return f"The strokes are {ratio:.1f} times as long as the ink, so they are largely guessed."
        return ""

    @property
    def poor(self) -> bool:
        return bool(self.flaw)
