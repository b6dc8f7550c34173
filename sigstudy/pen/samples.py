"""What a layout finds in a file, and the one place where that becomes a Signature."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen import clock, limits
from sigstudy.pen.coarse_clock import evened
from sigstudy.pen.errors import ReadError
from sigstudy.pen.options import MILLIMETRES, ReadOptions
from sigstudy.pen.signature import Floats, Recording, Signature
from sigstudy.pen.source import too_many_points
from sigstudy.pen.text import tidy_text

STAND_IN_RATE_HZ = 100.0
RATES_HZ = (5.0, 5000.0)
FEWEST_INK_POINTS = 5


@dataclass
class Samples:
    """Arrays of shape (n,) in the file's order. Time is in seconds, and angles are as angles.py has them."""

    x: Floats
    y: Floats
    t: Floats | None = None
    ink: NDArray[np.bool_] | None = None  # None: every point is
    starts: NDArray[np.bool_] | None = None  # first points of pen strokes; None: after each gap in time
    pressure: Floats | None = None
    azimuth: Floats | None = None
    altitude: Floats | None = None
    y_down: bool = False
    unit: str = "device"
    fixed_rate: bool | None = True  # None: judge by the timestamps
    rate_hz: float | None = None  # used where t is None
    rate_stated: bool = False  # by the file itself, rather than assumed from its layout
    synthetic: bool = False
    device: str = ""
    stated: dict[str, str] = field(default_factory=dict)  # see `Recording`


def first_points(sizes: list[int]) -> NDArray[np.bool_]:
    """`Samples.starts` for pen strokes of these sizes."""
    return np.diff(np.repeat(np.arange(len(sizes)), sizes), prepend=-1) > 0


def assemble(samples: Samples, layout: str, options: ReadOptions) -> Signature:
    """Trim to the ink, repair the clock, turn y up and mark each pen lift."""
    ink = np.ones(len(samples.x), dtype=bool) if samples.ink is None else samples.ink
    kept = _ink_span(ink)
    ink = ink[kept]
    lifts, timing = _timing(samples, kept, ink, options)

    optional = _optional_channels(samples, kept)
    table = np.empty((3 + len(optional), len(ink)))
    table[0, 0] = 0.0
    timing.steps.cumsum(out=table[0, 1:])
    table[1] = samples.x[kept]
    table[2] = -samples.y[kept] if samples.y_down != options.flip_y else samples.y[kept]
    for row, values in enumerate(optional.values(), 3):
        table[row] = values
    _check(table, ink)
    unit = _as_told(table, [*optional], samples.unit, options)
    table, ink = _mark_lifts(table, ink, lifts)
    check_pen_strokes(int(np.count_nonzero(ink[1:] & ~ink[:-1])) + 1)
    channels = dict(zip(optional, table[3:], strict=True))
    if "pressure" in channels:
        channels["pressure"][~ink | (channels["pressure"] < 0)] = 0.0

    assumed = samples.t is None and not samples.rate_stated and not options.rate_hz
    recording = Recording(
        layout=layout,
        rate_hz=round(1 / timing.period, 1),
        rate_assumed=assumed,
        rate_unknown=assumed and samples.rate_hz is None,
        unit=unit,
        clock_repairs=timing.repairs,
        synthetic=samples.synthetic,
        device=tidy_text(samples.device),
        clock_evened=timing.tick > 0,
        stated={meaning: tidy_text(text[:100]) for meaning, text in samples.stated.items() if text.strip()},
    )
    return Signature(table[0], table[1], table[2], ink, recording=recording, **channels)


def check_pen_strokes(count: int) -> None:
    if count > limits.PEN_STROKES_PER_FILE:
        raise ReadError(f"it has {count:,} pen strokes; the limit is {limits.PEN_STROKES_PER_FILE:,} a file")


def _ink_span(ink: NDArray[np.bool_]) -> slice:
    if len(ink) > limits.POINTS_PER_FILE:
        raise too_many_points()
    where = ink.nonzero()[0]
    if not len(where):
        raise ReadError("the pen never touches the surface" if len(ink) else "it holds no points")
    if len(where) < FEWEST_INK_POINTS:
        raise ReadError(f"it is a dot, not a signature: {len(where)} of at least {FEWEST_INK_POINTS} points")
    return slice(where[0], where[-1] + 1)


def _timing(
    samples: Samples, kept: slice, ink: NDArray[np.bool_], options: ReadOptions
) -> tuple[NDArray[np.bool_], clock.Clock]:
    """Which steps are lifts without an in-air point, and how long every step is."""
    rate = options.rate_hz if options.replace_clock or not samples.rate_stated else None
    starts = None if samples.starts is None else samples.starts[kept][1:]
    if samples.t is None:
        period = 1 / checked_rate(rate or samples.rate_hz or STAND_IN_RATE_HZ)
        timing = clock.Clock(np.full(len(ink) - 1, period), period, 0)
        breaks = np.zeros(len(ink) - 1, dtype=bool) if starts is None else starts
        return breaks & ink[1:] & ink[:-1], timing
    steps, told = (
        clock.steps_of(samples.t[kept]),
        checked_rate(rate) if rate and options.replace_clock else 0,
    )
    if told:  # first roughly, since gaps are judged in seconds
        steps /= clock.period_of(steps) * told
    breaks, timing = _repaired(steps, starts, samples.fixed_rate, samples.x[kept], samples.y[kept], ink)
    if told:
        timing = replace(timing, steps=timing.steps / (timing.period * told), period=1 / told)
    checked_rate(1 / timing.period)
    return breaks & ink[1:] & ink[:-1], timing


def _repaired(
    steps: Floats,
    starts: NDArray[np.bool_] | None,
    fixed_rate: bool | None,
    x: Floats,
    y: Floats,
    ink: NDArray[np.bool_],
) -> tuple[NDArray[np.bool_], clock.Clock]:
    period = clock.period_of(steps)
    on_time = fixed_rate is not False and clock.is_regular(steps, period)
    is_fine = on_time and clock.adds_up(steps, period, starts)
    if not is_fine and (even := evened(steps, period, starts, x, y)):
        return clock.gaps(even.steps, even.period, True) if starts is None else starts, even
    regular = bool(fixed_rate or on_time)
    breaks = clock.gaps(steps, period, regular) if starts is None else starts
    if regular:
        return breaks, clock.nominal(steps, period, ~breaks, x, y, ink)
    return breaks, clock.irregular(steps, period, ~breaks)


def _as_told(table: Floats, optional: list[str], unit: str, options: ReadOptions) -> str:
    """Turns and scales the table of t, x, y and the optional channels in place, and returns its unit."""
    for _ in range(options.turn // 90):
        table[1], table[2] = table[2].copy(), -table[1]
    if options.turn and "azimuth" in optional:
        row = 3 + optional.index("azimuth")
        table[row] = (table[row] + options.turn) % 360
    if unit != "device" or not options.length_unit:
        return unit
    table[1:3] *= MILLIMETRES.get(options.length_unit, 1.0)
    return "mm" if options.length_unit in MILLIMETRES else options.length_unit


def checked_rate(rate_hz: float) -> float:
    low, high = RATES_HZ
    if not low <= rate_hz <= high:
        raise ReadError(
            f"its rate would be {rate_hz:.3g} Hz, outside {low:g} to {high:g} Hz; check the unit of time"
        )
    return rate_hz


def _optional_channels(samples: Samples, kept: slice) -> dict[str, Floats]:
    """Those that the device really measured: one without the sensor writes a constant."""
    channels = {}
    if samples.pressure is not None:
        pressure = samples.pressure[kept]
        pressed = pressure if samples.ink is None else pressure[samples.ink[kept]]
        if pressed.min() < pressed.max():
            channels["pressure"] = pressure
    if samples.azimuth is not None and samples.altitude is not None:
        azimuth, altitude = samples.azimuth[kept], samples.altitude[kept]
        if altitude[0] or azimuth.any() or altitude.any():
            channels |= {"azimuth": azimuth % 360, "altitude": altitude}
    return channels


def _check(table: Floats, ink: NDArray[np.bool_]) -> None:
    if not abs(table).max() < 1e12:
        raise ReadError("it holds a value that is missing or absurdly large")
    if table[0, -1] > limits.SECONDS_PER_FILE:
        hours = limits.SECONDS_PER_FILE // 3600
        raise ReadError(f"it lasts more than {hours} hours; check its timestamps and their unit")
    if table[1, 0] == table[1, -1] and not np.ptp(table[1:3, ink], axis=1).any():
        raise ReadError("it is a dot, not a signature: the pen never moves")


def _mark_lifts(
    table: Floats, ink: NDArray[np.bool_], lifts: NDArray[np.bool_]
) -> tuple[Floats, NDArray[np.bool_]]:
    """Put one in-air point halfway across each lift."""
    before = lifts.nonzero()[0]
    if not len(before):
        return table, ink.copy()
    copies = np.ones(len(ink), dtype=np.intp)
    copies[before] = 2
    table, ink = table.repeat(copies, axis=1), ink.repeat(copies)
    markers = before + np.arange(1, len(before) + 1)
    table[:3, markers] = (table[:3, markers] + table[:3, markers + 1]) / 2
    ink[markers] = False
    return table, ink
