"""The text of one trace."""

import re
from array import array
from contextlib import suppress

import numpy as np

from sigstudy.pen.errors import ReadError
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import to_number

_VALUE = re.compile(r"""(?:([!'"])\s*)?(-?(?:#[0-9A-Fa-f]{1,12}|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|\S)""")
_PLAIN = re.compile(r"[-0-9.,\s]*")


def decode(text: str, regular: int, width: int, number: int) -> Floats:
    """Shape (points, width). The channels after the `regular` ones are intermittent: NaN where not given.

    `'` switches a channel to first differences, `"` to second ones and `!` back to plain values.
    """
    points = [point for point in text.split(",") if point.strip()]
    if points and _PLAIN.fullmatch(text):
        with suppress(ValueError):
            if (plain := np.array([point.split() for point in points], dtype=float)).shape[1] == width:
                return plain
    modes, values, slopes = ["!"] * width, [0.0] * width, [0.0] * width
    decoded = array("d")
    for point in points:
        tokens = _VALUE.findall(point.strip()[:2000])
        if len(tokens) < regular:
            raise ReadError(f"trace {number} has a point with {len(tokens)} of its {regular} values")
        given = [np.nan] * width
        for i, (mode, token) in enumerate(tokens[:width]):
            modes[i] = mode or modes[i]
            if token == "?":
                continue
            if token != "*":
                value = _value(token)
                slopes[i] = {"!": value - values[i], "'": value, '"': slopes[i] + value}[modes[i]]
                values[i] = value if modes[i] == "!" else values[i] + slopes[i]
            elif modes[i] != "!":
                values[i] += slopes[i]
            given[i] = values[i]
        decoded.extend(given)
    return np.reshape(decoded, (-1, width))


def _value(token: str) -> float:
    if token in ("T", "F"):
        return float(token == "T")
    return int(token.replace("#", ""), 16) if len(token) > 1 and "#" in token else to_number(token, None)


def first_width(text: str) -> int:
    """The number of values in the first point."""
    return len(_VALUE.findall(text.partition(",")[0][:2000]))
