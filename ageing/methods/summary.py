"""A signature's parameters, normalised as in section 3.2 of Gomez-Barrero et al. (2013)."""

import math

import numpy as np

from ageing.methods.model import peak_times
from ageing.methods.result import FitResult
from sigstudy.pen.signature import Floats, Signature

PAUSE_S = 0.5


def normalise(strokes: Floats) -> Floats:
    """(N, 6) strokes with t0 and both directions counted from the first stroke's start, and D over Dmax."""
    t0, _, theta_s, *_ = strokes[0]
    return (strokes - [t0, 0, theta_s, theta_s, 0, 0]) / [1, strokes[:, 1].max(), 1, 1, 1, 1]


def summarise(signature: Signature, result: FitResult) -> dict[str, float]:
    """The value of each of `PARAMETERS`. Intervals between strokes are NaN where there is none to average."""
    count, normalised = len(result.strokes), normalise(result.strokes)
    _, d_norm, _, _, mu, sigma = normalised.mean(axis=0).tolist()
    theta_d, theta_f = np.angle(np.exp(1j * normalised[:, 2:4]).sum(axis=0)).tolist()
    intervals = np.diff(peak_times(result.strokes))
    intervals = intervals[intervals <= PAUSE_S]
    in_air_time = signature.in_air_time
    return {
        "d_norm": d_norm,
        "delta_t0": float(normalised[-1, 0]) / (count - 1) if count > 1 else math.nan,
        "mu": mu,
        "sigma": sigma,
        "theta_d": theta_d,
        "theta_f": theta_f,
        "n_strokes": count,
        "snr_db": result.snr_db,
        "snr_per_stroke": result.snr_db / count,
        "snr_budget_db": result.snr_budget_db,
        "duration": signature.duration,
        "size": _size(signature),
        "strokes_per_s": count / (signature.duration - in_air_time),
        "peak_interval": float(intervals.mean()) if len(intervals) else math.nan,
        "in_air_time": in_air_time,
    }


def _size(signature: Signature) -> float:
    """The ink's radius of gyration. Weighted by path length, it ignores the clock and where the pen rests."""
    points = signature.x + 1j * signature.y
    inked = signature.pen_down[1:] & signature.pen_down[:-1]
    starts, steps = points[:-1][inked], np.diff(points)[inked]
    lengths = np.abs(steps)
    share, middles = lengths / lengths.sum(), starts + steps / 2
    return math.sqrt(share @ (np.abs(middles - share @ middles) ** 2 + lengths**2 / 12))
