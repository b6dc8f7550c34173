"""A clock that ticks more slowly than a device samples, or out of step with it.

Windows ticks every 15.6 ms, and Eye and Pen stamps 200 Hz in steps of 4, 4, 4 and 8 ms. The true rate is then
points over time, and the true steps are even.
"""

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.clock import Clock
from sigstudy.pen.signature import Floats

_FEWEST_STEPS = 15
_STRETCH_S = 0.2  # over which a fixed-rate device must keep pace with the clock


def evened(
    steps: Floats, usual: float, lifts: NDArray[np.bool_] | None, x: Floats, y: Floats
) -> Clock | None:
    """Even steps between the gaps, or None if the timestamps are true. `usual` is `period_of(steps)`."""
    tick = _tick(steps)
    longest = max(3.5 * usual, 2.5 * tick)
    running = steps < longest if lifts is None else (steps < longest) & ~lifts
    if np.count_nonzero(running) < _FEWEST_STEPS or not _moves_evenly(steps, running, x, y):
        return None
    t = np.concatenate([[0.0], steps.cumsum()])
    run = np.concatenate([[0], (~running).cumsum()])
    sizes, index = np.bincount(run), np.arange(len(t))
    middles = (np.bincount(run, t) / sizes)[run]
    from_middle = index - (np.bincount(run, index) / sizes)[run]
    period = float(from_middle @ (t - middles) / (from_middle @ from_middle))
    if not period > 1e-7:
        return None
    period = _rounded(period, tick / np.sqrt(from_middle @ from_middle))
    even = middles + period * from_middle
    error, lag = t - even, max(min(round(_STRETCH_S / period), len(t) // 3), 1)
    if np.quantile(abs(error[lag:] - error[:-lag]), 0.9) > 1.25 * max(tick, period):
        return None
    return Clock(np.where(running, period, np.maximum(np.diff(even), period)), period, 0, tick)


def _rounded(period: float, margin: float) -> float:
    """A maker's round rate or period, if the clock can't tell it apart, so that any clock gives the same."""
    rate = 1 / period
    rounds = round(period * 2000) / 2000, 1 / (5 * round(rate / 5) or 1)
    return min(
        (each for each in rounds if abs(each - period) <= margin),
        key=lambda each: abs(each - period),
        default=period,
    )


def _tick(steps: Floats) -> float:
    """The step in which half of the time passes, outside gaps. Points that come in a burst don't count."""
    rising = np.sort(steps[steps > 1e-7])
    short = rising[: rising.searchsorted(max(0.06, 3.5 * rising[len(rising) // 2]))]
    passed = short.cumsum()
    return float(short[passed.searchsorted(passed[-1] / 2)])


def _moves_evenly(steps: Floats, running: NDArray[np.bool_], x: Floats, y: Floats) -> bool:
    """The pen is the witness: does a point lie halfway between its neighbours, or where its time says?"""
    before, after = steps[:-1].clip(0), steps[1:].clip(0)
    uneven = running[:-1] & running[1:] & (abs(before - after) > 0.02 * (before + after))
    moves = np.diff(x + 1j * y)
    first, both = moves[:-1][uneven], (moves[:-1] + moves[1:])[uneven]
    share = before[uneven] / (before + after)[uneven]
    return bool(uneven.any() and abs(first - both / 2).sum() <= abs(first - both * share).sum())
