"""MCYT .fpg: a binary header, then five little-endian floats a point."""

import struct

import numpy as np

from sigstudy.pen.errors import ReadError
from sigstudy.pen.identity import Identity
from sigstudy.pen.layouts import Layout, file_name
from sigstudy.pen.samples import Samples
from sigstudy.pen.source import Source

_NAME = file_name(r"(\d+)([vf])(\d+)")
_HEADER = struct.Struct("<4xH24xI2xI")  # header size, points, rate


def read(source: Source) -> Samples:
    if len(source.data) < _HEADER.size:
        raise ReadError("it is cut short inside its header")
    start, count, rate = _HEADER.unpack_from(source.data)
    if start < _HEADER.size or start > len(source.data):
        raise ReadError(f"its header claims an impossible size of {start} bytes")
    if (found := (len(source.data) - start) // 20) < count:
        raise ReadError(f"it is cut short: its header announces {count:,} points, but {found:,} follow")
    values = np.frombuffer(source.data, "<f4", count * 5, start).reshape(count, 5).astype(float)
    x, y, pressure, azimuth, altitude = values.T
    samples = Samples(x / 100, y / 100, None, pressure > 0, None, pressure, azimuth, altitude, unit="mm")
    samples.rate_hz, samples.rate_stated = rate or 100, rate > 0
    return samples


def identify(name: str) -> Identity | None:
    if not (match := _NAME(name)):
        return None
    genuine = match[2].lower() == "v"
    return Identity(match[1], "1" if genuine else None, genuine, int(match[3]))


LAYOUT = Layout("mcyt", "MCYT .fpg", lambda source: source.data.startswith(b"FPG "), read, identify)
