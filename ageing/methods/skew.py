"""Measure a signature's mean width and skew, which together give its mean mu and sigma.

A low-pass filter makes strokes wider and more symmetric, and more so the quicker they are. Fitted at 10 Hz
alone, a change of mu is therefore mostly lost. So both means are measured on a wider band, and the fit
proper is held near them.
"""

import numpy as np

from ageing.methods.cleaning import Signal, thin
from ageing.methods.solver import LOG_LENGTH, LOG_WIDTH, MEDIAN, SKEW, Priors, linearise, refine
from sigstudy.pen.signature import Floats

# The skew, ln sigma - mu, that is expected before the evidence. Slowing a movement raises ln width and
# ln interval alike and lowers the skew, since only mu rises; a width that rises alone is more likely sigma's.
_USUAL_SKEW, _USUAL_LOG_WIDTH, _USUAL_INTERVAL_S = 0.35, -3.5, 0.1
_SKEW_PER_LOG_WIDTH, _SKEW_PER_LOG_INTERVAL = 0.45, -0.85
_LONGEST_INTERVAL_S = 0.5  # a longer one is a pause, and says no more about the tempo

_PRIORS = Priors(width=1.8e-3, skew=1.3e-3, mean_skew=2e-4, turn=4e-5, length=4e-4)
_TYPICAL_MISFIT = 4e-3  # the median squared misfit at which the priors have those weights
_STRENGTH_RANGE = (0.006, 6.5)
_REWEIGHTINGS = 3
_WEIGHT_FLOOR = 0.1  # of the median misfit; keeps a stretch that happens to fit perfectly from taking over


def wide_cutoff(cutoff_hz: float) -> float:
    return min(3 * cutoff_hz, 40.0)


def measure(seeds: Floats, wide: Signal, cutoff_hz: float) -> tuple[float, float]:
    """The mean ln width and skew of `seeds` once refined against a signal filtered at `cutoff_hz`.

    Merged strokes and the pen's landings fit badly and have any skew, so they are weighted down. The priors
    weaken with the typical misfit: clean evidence is taken nearly as it is, and noisy evidence is shrunk.
    """
    time, weight, velocity = thin(wide, 0.8 * cutoff_hz)  # the top of so wide a band is nearly empty
    skew_at_tempo = _USUAL_SKEW + _SKEW_PER_LOG_INTERVAL * _slowness(seeds, wide)

    def refined(shapes: Floats, weight: Floats, strength: float) -> Floats:
        log_width = float(shapes[:, LOG_WIDTH].mean())
        skew = skew_at_tempo + _SKEW_PER_LOG_WIDTH * (log_width - _USUAL_LOG_WIDTH)
        priors = _PRIORS.scaled(strength)._replace(width_centre=log_width, skew_centre=skew)
        return refine(shapes, time, weight, velocity, priors, steps=7, tolerance=0.002)

    shapes = seeds.copy()
    shapes[:, SKEW] = skew_at_tempo
    shapes = refined(shapes, weight, 1.0)
    for _ in range(_REWEIGHTINGS):
        residual = linearise(shapes, time, np.ones(len(time)), velocity, 4.0, False)[0].view(complex)
        misfit = np.convolve(np.abs(residual) ** 2, [1, 3, 4, 3, 1])[2:-2] / 12 + 1e-12
        typical = float(np.partition(misfit, len(misfit) // 2)[len(misfit) // 2])
        trust = np.sqrt((1 + _WEIGHT_FLOOR) / (misfit / typical + _WEIGHT_FLOOR))
        strength = min(max((typical / _TYPICAL_MISFIT) ** 1.3, _STRENGTH_RANGE[0]), _STRENGTH_RANGE[1])
        shapes = refined(shapes, weight * trust, strength)
    length = np.exp(shapes[:, LOG_LENGTH])  # a short stroke's width is mostly its prior's
    return float(length @ shapes[:, LOG_WIDTH] / length.sum()), float(shapes[:, SKEW].mean())


def _slowness(seeds: Floats, signal: Signal) -> float:
    """Mean ln(interval / the usual one) between seeds of one pen stroke, by their lengths; 0 if none."""
    together = np.diff(signal.pen_stroke_at(seeds[:, MEDIAN])) == 0
    weight = np.exp((seeds[1:, LOG_LENGTH] + seeds[:-1, LOG_LENGTH]) / 2) * together
    intervals = np.minimum(np.diff(seeds[:, MEDIAN]), _LONGEST_INTERVAL_S)
    return float(weight @ np.log(intervals / _USUAL_INTERVAL_S) / (weight.sum() + 1e-9))
