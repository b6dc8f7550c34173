"""From a device's timestamps to steps of time that can be divided by."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen.errors import ReadError
from sigstudy.pen.signature import Floats

_WRAP_S = 2**32 / 1000
_LONGEST_STEP_BACK_S = 0.25
# Phones skip frames, so that ordinary steps reach 48 ms, while the quickest real lifts take about 70 ms.
_SHORTEST_LIFT_S = 0.06


@dataclass(frozen=True)
class Clock:
    steps: Floats  # (n - 1,) seconds, all positive
    period: float
    repairs: int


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
    return np.count_nonzero(abs(steps - period) < min(0.00101, 0.3 * period)) >= 0.9 * len(steps)


def gaps(steps: Floats, period: float) -> NDArray[np.bool_]:
    """Steps so long that the pen must have been out of the sensor's reach."""
    return steps > max(_SHORTEST_LIFT_S, 3.5 * period) - 1e-6


def nominal(steps: Floats, period: float, joined: NDArray[np.bool_]) -> Clock:
    """A fixed-rate device: the nominal step between `joined` points, and the timestamps for the gaps.

    Such clocks repeat a time and catch up later while the pen covers its usual distance, so only steps of
    more than two periods are believed to be lost samples.
    """
    skipped = np.rint(steps / period)
    even = np.where(skipped > 2, skipped * period, period)
    repaired = np.where(joined, even, np.maximum(steps, period))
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
