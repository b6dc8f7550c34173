"""Measure how lopsided a signature's strokes are, which is all that tells sigma from mu.

A low-pass filter makes strokes more symmetric, and more so the quicker they are. Fitted at 10 Hz alone,
a change of mu is therefore mostly lost. So the mean skew and width are measured on a wider band, and the
fit proper is held near them.
"""

import numpy as np

from ageing.methods.solver import LOG_WIDTH, Priors, linearise, refine
from sigstudy.pen.signature import Floats

SKEW_CENTRE = 0.35  # ln sigma - mu, as at sigma = 0.24 and mu = -1.78

_PRIORS = Priors(width=1.5e-3, skew=1.2e-3, mean_skew=2e-4, turn=3e-5, length=6e-4, skew_centre=SKEW_CENTRE)
_TYPICAL_MISFIT = 3e-3  # the median squared misfit of real signatures, at which the priors have those weights
_STRENGTH_RANGE = (0.01, 10.0)
_REWEIGHTINGS = 2
_WEIGHT_FLOOR = 0.1  # of the median misfit; keeps a stretch that happens to fit perfectly from taking over


def wide_cutoff(cutoff_hz: float) -> float:
    return min(2.5 * cutoff_hz, 40.0)


def measure_skew(shapes: Floats, time: Floats, weight: Floats, velocity: Floats) -> Floats:
    """Refine `shapes` against a thinned wide-band signal, trusting it where and as far as the model fits it.

    Merged strokes and the pen's landings fit badly and have any skew, so they are weighted down. The priors
    weaken with the typical misfit: clean evidence is taken nearly as it is, and noisy evidence is shrunk.
    """
    shapes = _refine(shapes, time, weight, velocity, 1.0)
    for _ in range(_REWEIGHTINGS):
        residual = linearise(shapes, time, np.ones(len(time)), velocity, 4.0, False)[0].view(complex)
        misfit = _smooth(np.abs(_smooth(residual, [1, 2, 1])) ** 2, [1, 3, 4, 3, 1]) + 1e-12
        typical = float(np.partition(misfit, len(misfit) // 2)[len(misfit) // 2])
        trust = np.sqrt((1 + _WEIGHT_FLOOR) / (misfit / typical + _WEIGHT_FLOOR))
        strength = min(max((typical / _TYPICAL_MISFIT) ** 1.5, _STRENGTH_RANGE[0]), _STRENGTH_RANGE[1])
        shapes = _refine(shapes, time, weight * trust, velocity, strength)
    return shapes


def _refine(shapes: Floats, time: Floats, weight: Floats, velocity: Floats, strength: float) -> Floats:
    priors = _PRIORS.scaled(strength)._replace(width_centre=float(shapes[:, LOG_WIDTH].mean()))
    return refine(shapes, time, weight, velocity, priors, steps=7, tolerance=0.002)


def _smooth(values: np.ndarray, taps: list[int]) -> np.ndarray:
    return np.convolve(values, taps)[len(taps) // 2 :][: len(values)] / sum(taps)
