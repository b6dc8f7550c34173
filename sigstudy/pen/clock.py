"""From a device's timestamps to steps of time that can be divided by."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.errors import ReadError
from sigstudy.pen.signature import Floats

_WRAP_S = 2**32 / 1000
_LONGEST_STEP_BACK_S = 0.25
# Phones skip frames, so that ordinary steps reach 48 ms, and a lift must be longer than that.
# A fixed-rate tablet skips none, so half of this is enough there.
_SHORTEST_LIFT_S = 0.06
_LONGEST_STUTTER_IN_AIR_S = 0.04  # beyond it, the pen was out of reach
_STUTTER = 0.015  # the share of its time that a tablet's clock loses or gains by stalling and jumping


@dataclass(frozen=True)
class Clock:
    steps: Floats  # (n - 1,) seconds, all positive
    period: float
    repairs: int
    tick: float = 0.0  # of a coarse clock whose steps were evened


def steps_of(t: Floats) -> Floats:
    """Seconds between timestamps, across the wrap of a 32-bit millisecond counter."""
    steps = t[1:] - t[:-1]
    if steps.min() < -_LONGEST_STEP_BACK_S:
        steps[(steps < -0.9 * _WRAP_S) & (steps > -_WRAP_S)] += _WRAP_S
        worst = int(steps.argmin())
        if steps[worst] < -_LONGEST_STEP_BACK_S:
            raise ReadError(
                f"time runs back by {-steps[worst]:.3g} s at point {worst + 2}; a file must hold one "
                "signature, in the order of writing"
            )
    return steps


def seconds_per_tick(t: Floats) -> float:
    """The unit of a clock that states none: only one of s, ms, µs and ns gives a pen's rate."""
    steps = t[1:] - t[:-1]
    tick = period_of(steps)
    if t[-1] - t[0] > 5 * tick * len(
        steps
    ):  # long gaps, or bursts, whose usual step says nothing of the rate
        tick = max(tick, np.sort(steps)[: 1 + int(0.9 * len(steps))].clip(0).mean())
    return next((unit for unit in (1.0, 1e-3, 1e-6) if tick * unit < 0.2), 1e-9)


def period_of(steps: Floats) -> float:
    """The usual step. A mean, since a 133 Hz tablet with a millisecond clock alternates 7 and 8."""
    rising = np.sort(steps[steps > 1e-7])
    if not len(rising):
        raise ReadError("its time never advances")
    middle = rising[len(rising) // 2]
    low, high = rising.searchsorted((0.6 * middle, 1.4 * middle))
    period = float(rising[low:high].sum() / (high - low))
    if len(rising) < 0.6 * len(steps):  # several points share each timestamp
        return period * len(rising) / len(steps)
    return float(middle) if abs(period / middle - 1) < 0.01 else period


def is_regular(steps: Floats, period: float) -> bool:
    """Whether a clock of unknown make is that of a fixed-rate device."""
    on_time = np.count_nonzero(abs(steps - period) < min(0.00101, 0.3 * period))
    return bool(on_time >= 0.9 * np.count_nonzero(steps < 3.5 * period))


def adds_up(steps: Floats, period: float, lifts: NDArray[np.bool_] | None) -> bool:
    """Whether the usual step is also the mean one. At 60 Hz on a clock of 15.6 ms, it is not."""
    joined = steps if lifts is None else steps[~lifts]
    running = joined[joined < 3.5 * period]
    in_bursts = period < 0.0005 or len(running) < 0.9 * len(joined)
    return not in_bursts and bool(abs(running.sum() / period - len(running)) <= _STUTTER * len(running) + 1.5)


def gaps(steps: Floats, period: float, regular: bool) -> NDArray[np.bool_]:
    """Steps so long that the pen must have been out of the sensor's reach."""
    return steps > max(_SHORTEST_LIFT_S / 2 if regular else _SHORTEST_LIFT_S, 3.5 * period) - 1e-6


def nominal(
    steps: Floats, period: float, joined: NDArray[np.bool_], x: Floats, y: Floats, ink: NDArray[np.bool_]
) -> Clock:
    """A fixed-rate device: the nominal step between `joined` points, and the timestamps for the gaps.

    Such clocks stall and jump while the pen covers its usual distance. So a late step is believed to hold
    lost samples only if the pen also went further than usual, or if it is too long for a stutter.
    """
    repaired = np.where(joined, period, np.maximum(steps, period))
    late = joined & (steps > 1.5 * period)
    if np.count_nonzero(late):
        moved = np.hypot(x[1:] - x[:-1], y[1:] - y[:-1])
        moved = np.concatenate([moved[:1], moved, moved[-1:]])
        longest = np.where(ink[1:] & ink[:-1], _SHORTEST_LIFT_S, _LONGEST_STUTTER_IN_AIR_S)
        late &= (moved[1:-1] >= 0.75 * (moved[:-2] + moved[2:])) | (steps > longest)
        repaired[late] = np.rint(steps[late] / period) * period
    return Clock(repaired, period, int(np.count_nonzero(abs(repaired - steps) > 0.55 * period)))


def irregular(steps: Floats, period: float, joined: NDArray[np.bool_]) -> Clock:
    """A browser or phone: its times are kept, and points that share one are spread up to the next."""
    if steps.min() > 1e-7:
        return Clock(steps, period, 0)
    latest = np.maximum.accumulate(np.concatenate([[0.0], steps.cumsum()]))
    rises = np.diff(latest)
    run_starts = np.flatnonzero(np.concatenate([[True], (rises > 1e-7) | ~joined]))
    sizes = np.diff(run_starts, append=len(latest))
    room = np.minimum(np.diff(latest[run_starts], append=np.inf), 1.5 * period * sizes)
    rank = np.arange(len(latest)) - run_starts.repeat(sizes)
    spread = np.diff(latest + rank * (room / sizes).repeat(sizes))
    return Clock(np.where(spread > 1e-7, spread, period), period, int(np.count_nonzero(rises <= 1e-7)))
