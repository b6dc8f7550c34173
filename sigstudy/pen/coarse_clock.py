"""A clock that ticks more slowly than a device samples, or out of step with it.

Windows ticks every 15.6 ms, and Eye and Pen stamps 200 Hz in steps of 4, 4, 4 and 8 ms. The true rate is then
points over time, and the true steps are even.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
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
    t, lost = np.concatenate([[0.0], steps.cumsum()]), running & _leaps(x, y)
    period, even = _line_through(t, running, tick)
    if lost.any():  # the pen also leaps by itself, so the clock must agree
        broken = _line_through(t, running & ~lost, tick)
        lost &= np.std(t - broken[1]) < 0.75 * np.std(t - even)
        period, even = broken if lost.any() else (period, even)
    if not period > 1e-7:
        return None
    error, lag = t - even, max(min(round(_STRETCH_S / period), len(t) // 3), 1)
    if np.quantile(abs(error[lag:] - error[:-lag]), 0.9) > 1.25 * max(tick, period):
        return None
    between = np.maximum(np.diff(even), period)
    between[lost] = np.rint(between[lost] / period) * period
    return Clock(np.where(running & ~lost, period, between), period, 0, tick)


def _line_through(t: Floats, running: NDArray[np.bool_], tick: float) -> tuple[float, Floats]:
    """The period and the even times that fit best, with a start of its own for each run of steps."""
    run = np.concatenate([[0], (~running).cumsum()])
    sizes, index = np.bincount(run), np.arange(len(t))
    middles = (np.bincount(run, t) / sizes)[run]
    from_middle = index - (np.bincount(run, index) / sizes)[run]
    period = float(from_middle @ (t - middles) / (from_middle @ from_middle))
    if period > 1e-7:
        period = _rounded(period, tick / np.sqrt(from_middle @ from_middle))
    return period, middles + period * from_middle


def _leaps(x: Floats, y: Floats) -> NDArray[np.bool_]:
    """Steps in which the pen went so much further than in those around it that samples may be lost."""
    moved = np.hypot(np.diff(x), np.diff(y))
    around = np.median(sliding_window_view(np.pad(moved, 2, mode="edge"), 5), axis=1)
    return moved > 1.6 * np.maximum(around, 0.2 * np.median(moved))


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
