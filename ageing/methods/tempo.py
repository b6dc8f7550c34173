"""How quickly a recording is written, as the low-pass cut-off that suits it.

A cut-off in fixed hertz keeps more of slow writing than of quick, so that slowing alone would change the
shape and number of the strokes. This one keeps the same of both.
"""

import math
from typing import NamedTuple

import numpy as np

from ageing.methods.cleaning import Complexes, Indices, Signal, low_pass
from ageing.methods.kernels import kernel
from ageing.methods.settings import CUTOFF_RANGE_HZ

USUAL_CUTOFF_HZ = 10.0  # of the median signature
_CUTOFF_PER_RHYTHM = 2.45
_SEEN_PER_CUTOFF = 1.3  # the rhythm is taken from a little more than the fit sees, so that it settles quickly
_EDGE = 0.7  # cycles of the cut-off; landings and lifts jolt the pen, and each rate records that differently
_ROUNDS, _SETTLED = 30, 1e-3
_SLOWEST_HZ, (_LOW_HZ, _QUICKEST_HZ) = 1.5, CUTOFF_RANGE_HZ
_ONE_WAY = 0.95  # of all turning, or of the whole path
_MOST_GRAIN = 0.01  # of the filtered velocity's power
_GRAIN_PASSED = 10.3  # ∫(2πf)² |H(f)|² df over the cube of the cut-off, for the filter of `low_pass`


class Tempo(NamedTuple):
    cutoff_hz: float
    followed: bool  # whether writing k times as slowly would divide the cut-off by k


def natural_cutoff(raw: Signal) -> Tempo:
    """Tracing, as of a spiral or a line, has no rhythm but its tremor, which a low cut-off would erase.

    It is slower than any writing, or straight, or slow and circling. It gets the usual cut-off.
    """
    by_rhythm = _by_rhythm(raw)
    writing = _SLOWEST_HZ < by_rhythm < _QUICKEST_HZ  # above, it has run into noise
    if writing and by_rhythm < USUAL_CUTOFF_HZ:
        writing = not (_is_straight(raw) or (by_rhythm < _LOW_HZ and _circles(low_pass(raw, by_rhythm))))
    cutoff = min(by_rhythm if writing else USUAL_CUTOFF_HZ, max(_by_grain(raw), _LOW_HZ))
    return Tempo(cutoff, cutoff == by_rhythm)


def _by_rhythm(raw: Signal) -> float:
    """A multiple of the writing's rhythm, which itself depends on the filter through which it is seen."""
    cutoff = USUAL_CUTOFF_HZ
    for _ in range(_ROUNDS):
        seen = low_pass(raw, _SEEN_PER_CUTOFF * cutoff)
        rhythm_hz = raw.rate_hz * _rhythm(seen.velocity, raw.bounds, _EDGE * raw.rate_hz / cutoff)
        before, cutoff = cutoff, _CUTOFF_PER_RHYTHM * rhythm_hz
        if not _SLOWEST_HZ < cutoff < _QUICKEST_HZ or abs(cutoff / before - 1) < _SETTLED:
            break
    return cutoff


def _is_straight(signal: Signal) -> bool:
    chords = np.add.reduceat(signal.velocity, signal.bounds[:-1])
    return bool(np.abs(chords).sum() > _ONE_WAY * np.abs(signal.velocity).sum())


def _circles(signal: Signal) -> bool:
    """Whether the pen turns nearly always the same way."""
    turns = (signal.velocity[1:] * signal.velocity[:-1].conj()).imag
    turns[signal.bounds[1:-1] - 1] = 0
    return bool(abs(turns.sum()) > _ONE_WAY * np.abs(turns).sum())


def _by_grain(raw: Signal) -> float:
    """The highest cut-off at which a pen that creeps over a coarse screen does not move pixel by pixel."""
    velocity = low_pass(raw, USUAL_CUTOFF_HZ).velocity
    power = float(np.vdot(velocity, velocity).real) / len(velocity)
    return (_MOST_GRAIN * power / (_GRAIN_PASSED * raw.grain)) ** (1 / 3) if raw.grain else math.inf


@kernel
def _rhythm(velocity: Complexes, bounds: Indices, edge: float) -> float:
    """RMS frequency in cycles a sample, fading out within `edge` samples of a landing or lift."""
    change = level = 0.0
    for k in range(len(bounds) - 1):
        for i in range(bounds[k] + 1, bounds[k + 1]):
            weight = min((min(i - bounds[k], bounds[k + 1] - i) - 0.5) / edge, 1.0) ** 2
            step, total = velocity[i] - velocity[i - 1], velocity[i] + velocity[i - 1]
            change += weight * (step.real * step.real + step.imag * step.imag)
            level += weight * (total.real * total.real + total.imag * total.imag) / 4
    return math.sqrt(change / level) / (2 * math.pi) if level > 0 else 0.0
