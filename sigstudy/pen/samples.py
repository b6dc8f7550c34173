"""What a layout finds in a file, and the one place where that becomes a Signature."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sigstudy.pen import clock, limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.options import DEGREES, ReadOptions
from sigstudy.pen.signature import Floats, Recording, Signature
from sigstudy.pen.source import too_many_points

STAND_IN_RATE_HZ = 100.0
RATES_HZ = (5.0, 5000.0)
FEWEST_INK_POINTS = 5


@dataclass
class Samples:
    """Arrays of shape (n,) in the file's order. Time is in seconds, angles in degrees."""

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


def first_points(sizes: list[int]) -> NDArray[np.bool_]:
    """`Samples.starts` for pen strokes of these sizes."""
    return np.diff(np.repeat(np.arange(len(sizes)), sizes), prepend=-1) > 0


def in_degrees(azimuth: Floats, altitude: Floats) -> tuple[Floats, Floats]:
    """Angles of unstated unit. Altitude can't pass 90°, and nobody writes with a pen 2° off the surface."""
    usual = abs(altitude).mean()
    factor = DEGREES["0.1 deg" if usual > 90 else "rad" if abs(altitude).max() < 1.6 else "deg"]
    return azimuth * factor, altitude * factor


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
        unit=samples.unit,
        clock_repairs=timing.repairs,
        synthetic=samples.synthetic,
        device=samples.device,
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
    if samples.t is None:
        period = 1 / _checked_rate(rate or samples.rate_hz or STAND_IN_RATE_HZ)
        steps = np.full(len(ink) - 1, period)
    else:
        steps = clock.steps_of(samples.t[kept])
        period = clock.period_of(steps)
        if rate and options.replace_clock:
            steps, period = steps / (period * _checked_rate(rate)), 1 / rate
        _checked_rate(1 / period)
    regular = clock.is_regular(steps, period) if samples.fixed_rate is None else samples.fixed_rate
    breaks = clock.gaps(steps, period, regular) if samples.starts is None else samples.starts[kept][1:]
    lifts = breaks & ink[1:] & ink[:-1]
    if regular:
        return lifts, clock.nominal(steps, period, ~breaks, samples.x[kept], samples.y[kept])
    return lifts, clock.irregular(steps, period, ~breaks)


def _checked_rate(rate_hz: float) -> float:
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
        if azimuth.any() or altitude.any():
            channels |= {"azimuth": azimuth % 360, "altitude": altitude}
    return channels


def _check(table: Floats, ink: NDArray[np.bool_]) -> None:
    if not abs(table).max() < 1e12:
        raise ReadError("it holds a value that is missing or absurdly large")
    if table[0, -1] > limits.SECONDS_PER_FILE:
        hours = limits.SECONDS_PER_FILE // 3600
        raise ReadError(f"it lasts more than {hours} hours; check its timestamps and their unit")
    position = table[1:3, ink]
    if (position == position[:, :1]).all():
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
