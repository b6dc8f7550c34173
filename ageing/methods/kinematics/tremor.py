"""Tremor, from the spectrum of the unfiltered velocity."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ageing.methods.cleaning import Signal
from sigstudy.pen.signature import Floats

BAND_HZ = (3.0, 12.0)
NOISE_BAND_HZ = (14.0, 20.0)  # above what a hand does
SLOWEST_RATE_HZ = 2 * NOISE_BAND_HZ[1]
SHORTEST_S = 1.0  # in a shorter pen stroke, the steady movement leaks into the band
QUIETEST_DB = -80.0
_WINDOW_S = 2.0
_NOISE_DOUBT = 0.1  # a tremor below this share of the noise can't be told from none
_PEAK_OVER_NOISE = 5.0
_LEAKAGE = 1e-4  # the share of the strongest frequency that the window itself can spread into the band


class Tremor(NamedTuple):
    power_db: float = math.nan
    frequency: float = math.nan


def tremor_of(raw: Signal, size: float) -> Tremor:
    """The power is the band's mean squared displacement, over the square of the drawing's `size`.

    As a share of the velocity's power, the same tremor would seem stronger in a slower drawing.
    """
    long_enough = np.flatnonzero(raw.bounds[1:] - raw.bounds[:-1] > SHORTEST_S * raw.rate_hz)
    if not (len(long_enough) and size > 0):
        return Tremor()
    hz, power = _spectrum(raw, long_enough.tolist())
    noise = _noise(hz, power)
    # A frequency on the band's edge belongs to it in part.
    low, high = (np.clip((edge - hz) / hz[1] + 0.5, 0, 1) for edge in BAND_HZ)
    to_displacement = (high - low)[1:] / (2 * math.pi * hz[1:]) ** 2
    measured, false = to_displacement @ power[1:], to_displacement @ noise[1:]
    shaking = max(max(measured - false, _NOISE_DOUBT * false) / size / size, 10 ** (QUIETEST_DB / 10))
    clear = power > np.maximum(_PEAK_OVER_NOISE * noise, _LEAKAGE * power.max())
    return Tremor(10 * math.log10(shaking), _highest_peak(power, clear & (high > low)) * hz[1])


def _spectrum(raw: Signal, pen_strokes: list[int]) -> tuple[Floats, Floats]:
    """Welch's mean squared velocity at each frequency. Each pen stroke counts by its duration."""
    longest = round(_WINDOW_S * raw.rate_hz)
    padded = 1 << longest.bit_length()
    bins = np.arange(int(NOISE_BAND_HZ[1] * padded / raw.rate_hz) + 1)
    power, samples = np.zeros(len(bins)), 0
    for k in pen_strokes:
        velocity = raw.velocity[raw.bounds[k] : raw.bounds[k + 1]]
        width = min(len(velocity), longest)
        spare, within = len(velocity) - width, np.arange(width)
        hops = math.ceil(3 * spare / width)  # Hann windows weigh all moments alike from this overlap on
        starts = np.arange(hops + 1) * spare // max(hops, 1)
        window = np.sin((within + 0.5) * (math.pi / width)) ** 2
        spectra = np.fft.fft(velocity[starts[:, None] + within] * window, padded)
        both_ways = np.abs(spectra[:, bins]) ** 2 + np.abs(spectra[:, -bins]) ** 2
        power += both_ways.sum(axis=0) * (len(velocity) / (len(starts) * padded * (window @ window)))
        samples += len(velocity)
    power[0] /= 2
    return bins.astype(np.float64) * (raw.rate_hz / padded), power / samples


def _noise(hz: Floats, power: Floats) -> Floats:
    """Rounding and jitter are white in position, so in velocity their power grows as frequency squared."""
    above = hz >= NOISE_BAND_HZ[0]
    levels = np.sort(power[above] / hz[above] ** 2)
    return levels[len(levels) // 2] * hz**2  # the median, which a harmonic of the tremor doesn't move


def _highest_peak(power: Floats, allowed: NDArray[np.bool_]) -> float:
    """Its place in bins, by a parabola through the logarithms."""
    peaks = np.flatnonzero(allowed[1:-1] & (power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:])) + 1
    if not len(peaks):
        return math.nan
    top = peaks[power[peaks].argmax()]
    before, at, after = np.log(power[top - 1 : top + 2])
    return top + (after - before) / (2 * (2 * at - before - after))
