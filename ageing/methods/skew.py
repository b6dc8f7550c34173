"""Measure a signature's mean width and skew, which together give its mean mu and sigma.

A low-pass filter makes strokes wider and more symmetric, and more so the quicker they are. Fitted at 10 Hz
alone, a change of mu is therefore mostly lost. So both means are measured on a wider band, and the fit
proper is held near them.
"""

import numpy as np

from ageing.methods.cleaning import Signal, thin
from ageing.methods.kernels import kernel
from ageing.methods.solver import LOG_LENGTH, LOG_WIDTH, SKEW, Priors, linearise, refine
from sigstudy.pen.signature import Floats

# The skew, ln sigma - mu, that is expected before the evidence. The clock is scaled to give the writing
# the usual rhythm. Strokes that are wide all the same have long tails, which is a high sigma.
_USUAL_SKEW, _USUAL_LOG_WIDTH, _SKEW_PER_LOG_WIDTH = 0.48, -3.5, 1.7

_PRIORS = Priors(width=2.3e-4, skew=7.2e-4, mean_skew=4.5e-5, turn=1.7e-4, length=2.8e-3)
_TYPICAL_MISFIT = 4e-3  # the median squared misfit at which the priors have those weights
_STRENGTH_RANGE = (0.02, 6.5)
_REWEIGHTINGS = 3
_SMOOTHING = (1 / 12, 3 / 12, 4 / 12, 3 / 12, 1 / 12)
_WEIGHT_FLOOR = 0.014  # of the median misfit; keeps a stretch that happens to fit perfectly from taking over


def wide_cutoff(cutoff_hz: float) -> float:
    return min(3 * cutoff_hz, 40.0)


def measure(seeds: Floats, wide: Signal, cutoff_hz: float) -> tuple[float, float]:
    """The mean ln width and skew of `seeds` once refined against a signal filtered at `cutoff_hz`.

    Merged strokes and the pen's landings fit badly and have any skew, so they are weighted down. The priors
    weaken with the typical misfit: clean evidence is taken nearly as it is, and noisy evidence is shrunk.
    """
    time, weight, velocity = thin(wide, 0.8 * cutoff_hz)  # the top of so wide a band is nearly empty

    def refined(shapes: Floats, weight: Floats, strength: float) -> Floats:
        log_width = float(shapes[:, LOG_WIDTH].sum()) / len(shapes)
        skew = _USUAL_SKEW + _SKEW_PER_LOG_WIDTH * (log_width - _USUAL_LOG_WIDTH)
        priors = _PRIORS.scaled(strength)._replace(width_centre=log_width, skew_centre=skew)
        return refine(shapes, time, weight, velocity, priors, steps=7, tolerance=0.002)

    shapes, unweighted = seeds.copy(), np.ones(len(time))
    shapes[:, SKEW] = _USUAL_SKEW
    shapes = refined(shapes, weight, 1.0)
    for _ in range(_REWEIGHTINGS):
        misfit = _smoothed_misfit(linearise(shapes, time, unweighted, velocity, 4.0, False)[0])
        typical = float(np.partition(misfit, len(misfit) // 2)[len(misfit) // 2])
        trust = np.sqrt((1 + _WEIGHT_FLOOR) * typical / (misfit + _WEIGHT_FLOOR * typical))
        strength = min(max((typical / _TYPICAL_MISFIT) ** 1.3, _STRENGTH_RANGE[0]), _STRENGTH_RANGE[1])
        shapes = refined(shapes, weight * trust, strength)
    length = np.exp(shapes[:, LOG_LENGTH])  # a short stroke's width is mostly its prior's
    return float(length @ shapes[:, LOG_WIDTH] / length.sum()), float(shapes[:, SKEW].mean())


@kernel
def _smoothed_misfit(residual: Floats) -> Floats:
    """The squared misfit at each sample, averaged with that of its neighbours."""
    misfit = np.full(len(residual) // 2, 1e-12)
    for i in range(len(misfit)):
        square = residual[2 * i] ** 2 + residual[2 * i + 1] ** 2
        for k in range(max(i - 2, 0), min(i + 3, len(misfit))):
            misfit[k] += _SMOOTHING[k - i + 2] * square
    return misfit
