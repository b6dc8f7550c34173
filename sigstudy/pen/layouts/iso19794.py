"""ISO/IEC 19794-7:2007, full format: a big-endian record, perhaps inside a wrapper."""

import struct

import numpy as np

from sigstudy.pen.angles import from_tilt
from sigstudy.pen.clock import seconds_per_tick
from sigstudy.pen.errors import ReadError
from sigstudy.pen.layouts import Layout
from sigstudy.pen.pen_state import set_pen_state
from sigstudy.pen.samples import Samples
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import Source

_MAGIC, _VERSION = b"SDI\0", b" 10\0"
_LONGEST_WRAPPER = 10_000
_CHANNELS = ("X", "Y", "Z", "VX", "VY", "AX", "AY", "T", "DT", "F", "S", "TX", "TY", "Az", "El", "R")
_SIGNED = ("X", "Y", "VX", "VY", "AX", "AY", "TX", "TY")  # offset by 32768
_SCALE, _WITH_VALUES, _CONSTANT = 0x80, 0xF8, 0x04  # the bits that describe a channel


def read(source: Source) -> Samples:
    start = source.data.find(_MAGIC, 0, _LONGEST_WRAPPER)
    if start < 0 or source.data[start + 4 : start + 8] != _VERSION:
        raise ReadError("it is not of ISO/IEC 19794-7's edition of 2007, which alone is read")
    try:
        found, scales = _channels(source.data[start + 8 :])
    except struct.error as error:
        raise ReadError("it is cut short inside its header") from error
    if not found.keys() >= {"X", "Y"}:
        raise ReadError("it holds no X and Y")
    samples = Samples(found["X"], found["Y"], pressure=found.get("F"), fixed_rate=None)
    if scales.keys() >= {"X", "Y"}:
        samples.x, samples.y, samples.unit = 1000 * samples.x, 1000 * samples.y, "mm"
    t, clock = (found["DT"].cumsum(), "DT") if "DT" in found and "T" not in found else (found.get("T"), "T")
    if t is not None and np.ptp(t):
        samples.t = t if clock in scales else t * seconds_per_tick(t)
    elif "DT" in scales and "DT" not in found:
        samples.rate_hz, samples.rate_stated = scales["DT"], True
    set_pen_state(samples, found.get("S"))
    if found.keys() >= {"Az", "El"}:
        samples.azimuth, samples.altitude = found["Az"], found["El"]
    elif found.keys() >= {"TX", "TY"}:
        samples.azimuth, samples.altitude = from_tilt(found["TX"], -found["TY"])
    return samples


def _channels(record: bytes) -> tuple[dict[str, Floats], dict[str, float]]:
    """The values, divided by their scales, and the scales, in units a metre, a second or a degree."""
    (included,), at = struct.unpack_from(">H", record), 2
    fields, scales = [], {}
    for name in (name for bit, name in enumerate(_CHANNELS) if included & 0x8000 >> bit):
        (described,) = struct.unpack_from("B", record, at)
        if described & _SCALE:
            exponent, fraction = divmod(struct.unpack_from(">H", record, at + 1)[0], 2**11)
            scales[name] = (1 + fraction / 2**11) * 2.0 ** (exponent - 16)
        at += 1 + 2 * (described & _WITH_VALUES).bit_count()
        if not described & _CONSTANT:
            fields.append((name, "u1" if name == "S" else ">u2"))
    count, point = struct.unpack_from(">I", record, at + 1)[0] % 2**24, np.dtype(fields)
    if not count or not fields:
        raise ReadError("it holds no points")
    if (held := (len(record) - at - 5) // point.itemsize) < count:
        raise ReadError(f"it is cut short: its header announces {count:,} points, but {held:,} follow")
    points = np.frombuffer(record, point, count, at + 5)
    found = {name: points[name].astype(float) - 32768 * (name in _SIGNED) for name, _ in fields}
    if "T" in found:  # 16 bits hold only a minute of milliseconds
        found["T"] = np.unwrap(found["T"], period=2**16)
    return {name: values / scales.get(name, 1) for name, values in found.items()}, scales


def matches(source: Source) -> bool:
    return source.data.find(_MAGIC, 0, _LONGEST_WRAPPER) >= 0


LAYOUT = Layout("iso19794", "ISO/IEC 19794-7", matches, read)
