"""How today's readers read a stored recording's original, and what that would change."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sigstudy.pen import Columns, ReadError, ReadOptions, Signature, read_bytes
from sigstudy.pen.signature import Floats

_ONCE_READ_WITH_Y_UP = re.compile(rb"(?i:client.?x)|buttons.*tiltX|tiltX.*buttons")  # in a table's header


def options_behind(stored: Signature, original: bytes, name: str, mapped: dict[str, Columns]) -> ReadOptions:
    """What its uploader must have corrected, for a recording of 0.1.0. Raises ReadError."""
    was, options = stored.recording, ReadOptions(layout=stored.recording.layout, columns=mapped)
    if was.layout == "table":
        with suppress(ReadError):  # then it was mapped. Otherwise it may have a layout of its own by now.
            read_bytes(original, name, ReadOptions(layout="table"))
            options = replace(options, layout="")
    fresh = read_bytes(original, name, options)
    now = fresh.recording
    if now.rate_assumed and not was.rate_assumed:
        options = replace(options, rate_hz=was.rate_hz)
    elif (
        not now.rate_assumed
        and not was.rate_assumed
        and not now.clock_evened
        and _differ(now.rate_hz, was.rate_hz)
    ):
        options = replace(options, rate_hz=was.rate_hz, replace_clock=True)
    turned_by_reader = now.layout != was.layout or (
        was.layout == "table" and _ONCE_READ_WITH_Y_UP.search(original[:2000].replace(b"\0", b""))
    )
    return replace(options, flip_y=_is_mirrored(stored, fresh) and not turned_by_reader)


def differences(stored: Signature, fresh: Signature) -> list[str]:
    """In sentences; none if no result would change."""
    was, now = stored.recording, fresh.recording
    strokes = len(stored.pen_strokes), len(fresh.pen_strokes)
    ink = int(stored.pen_down.sum()), int(fresh.pen_down.sum())
    found = {
        "It was upside down.": _is_mirrored(stored, fresh),
        f"Its rate is {now.rate_hz:.0f} Hz, not {was.rate_hz:.0f}.": _differ(now.rate_hz, was.rate_hz),
        f"Pen strokes: {strokes[1]:,}, not {strokes[0]:,}.": strokes[0] != strokes[1],
        f"Points of ink: {ink[1]:,}, not {ink[0]:,}.": _differ(*ink),
        f"It lasts {fresh.duration:.2f} s, not {stored.duration:.2f}.": _differ(
            fresh.duration, stored.duration
        ),
        f"Its unit is {now.unit}, not {was.unit}.": now.unit != was.unit,
        "Its uneven steps of time are evened out.": now.clock_evened and not was.clock_evened,
    }
    for name in "pressure", "azimuth":
        had, has = getattr(stored, name) is not None, getattr(fresh, name) is not None
        found[f"It has {'' if has else 'no '}{'pen angles' if name == 'azimuth' else name}."] = had != has
    said = [text for text, applies in found.items() if applies]
    return said or ([] if _same_points(stored, fresh) else ["Some of its times, positions or angles differ."])


def _differ(one: float, other: float) -> bool:
    return abs(one / other - 1) > 0.01


def _is_mirrored(stored: Signature, fresh: Signature) -> bool:
    """By steps that both have, since either may have another clock, scale or choice of points."""
    was = _runs_of_steps(stored.y)
    return len(was & _runs_of_steps(-fresh.y)) > len(was & _runs_of_steps(fresh.y))


def _runs_of_steps(y: Floats) -> set[tuple[float, ...]]:
    """Every three steps in a row, in units of the first one's length."""
    runs = sliding_window_view(np.diff(y), 3)
    runs = runs[runs[:, 0] != 0]
    return set(map(tuple, (runs / abs(runs[:, :1])).round(4).tolist()))


def _same_points(stored: Signature, fresh: Signature) -> bool:
    """A rate that was typed is known only to a tenth of a hertz."""
    if not np.array_equal(stored.pen_down, fresh.pen_down) or not np.allclose(stored.t, fresh.t, 1e-3, 1e-6):
        return False
    pairs = (
        (getattr(stored, name), getattr(fresh, name))
        for name in ("x", "y", "pressure", "azimuth", "altitude")
    )
    return all(a is None or np.allclose(a, b, 1e-9, 1e-6) for a, b in pairs)
