"""How quickly a recording is written, as the cut-off that suits it."""

import math

import numpy as np

from ageing.methods.cleaning import Signal, low_pass

USUAL_CUTOFF_HZ = 10.0
_CUTOFF_PER_RHYTHM = 2.5
_SLOWEST_HZ, _QUICKEST_HZ = 4.0, 30.0


def natural_cutoff(raw: Signal) -> float:
    """In hertz. Writing k times as slowly divides it by k."""
    cutoff = USUAL_CUTOFF_HZ
    for _ in range(8):
        cutoff = min(max(_CUTOFF_PER_RHYTHM * _rhythm_hz(low_pass(raw, cutoff)), 1.0), _QUICKEST_HZ)
    return max(cutoff, min(_SLOWEST_HZ**2 / cutoff, USUAL_CUTOFF_HZ))


def _rhythm_hz(signal: Signal) -> float:
    change = np.diff(signal.velocity)
    change[signal.bounds[1:-1] - 1] = 0
    energy = np.vdot(signal.velocity, signal.velocity).real
    return math.sqrt(np.vdot(change, change).real / (energy + 1e-300)) * signal.rate_hz / (2 * math.pi)
