"""W3C InkML: one trace for each pen stroke, in the channels of the document's traceFormat."""

import re
from array import array
from typing import TYPE_CHECKING

import numpy as np

from sigstudy.pen import limits
from sigstudy.pen.clock import seconds_per_tick
from sigstudy.pen.errors import ReadError
from sigstudy.pen.layouts import Layout
from sigstudy.pen.options import DEGREES, MILLIMETRES, SECONDS
from sigstudy.pen.samples import Samples, check_pen_strokes, first_points
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import Source, to_number, too_many_points

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_VALUE = re.compile(r"""(?:([!'"])\s*)?(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\S)""")
_MOST_CHANNELS = 20
_UNITS = {"X": MILLIMETRES, "Y": MILLIMETRES, "T": SECONDS, "OA": DEGREES, "OE": DEGREES}


def _parse(source: Source) -> "Element":
    from defusedxml import DefusedXmlException, ElementTree

    if sum(map(source.text.count, "<=,")) > 1.5 * limits.POINTS_PER_FILE:
        raise too_many_points()
    try:
        return ElementTree.fromstring(source.text.lstrip())
    except ElementTree.ParseError as error:
        raise ReadError(f"it is not valid XML ({str(error).partition(':')[0]})", error.position[0]) from error
    except DefusedXmlException as error:
        raise ReadError("it defines XML entities, which can expand without bound") from error


def _decode(trace: "Element", width: int, number: int) -> Floats:
    """`'` switches a channel to first differences, `"` to second ones and `!` back to plain values."""
    modes, values, slopes = ["!"] * width, [0.0] * width, [0.0] * width
    points = array("d")
    for point in filter(str.strip, (trace.text or "").split(",")):
        tokens = _VALUE.findall(point.strip()[:2000])
        if len(tokens) < width:
            raise ReadError(f"trace {number} has a point with {len(tokens)} of its {width} values")
        for i, (mode, token) in enumerate(tokens[:width]):
            modes[i] = mode or modes[i]
            if token == "?" or (token == "*" and modes[i] == "!"):
                continue
            if token != "*":
                value = float(token == "T") if token in "TF" else to_number(token, None)
                slopes[i] = {"!": value - values[i], "'": value, '"': slopes[i] + value}[modes[i]]
            values[i] += slopes[i]
        points.extend(values)
    return np.reshape(points, (-1, width))


def _channels(root: "Element") -> list["Element"]:
    formats = [each.findall("{*}channel") for each in root.iterfind(".//{*}traceFormat")]
    if len({tuple(channel.get("name") for channel in each) for each in formats if each}) > 1:
        raise ReadError("it mixes traces of several formats; save the signature on its own")
    return next(filter(None, formats), [])


def _scale(root: "Element", channel: "Element") -> float | None:
    """To mm, seconds or degrees, where the document gives the unit."""
    name, unit, resolution = channel.get("name", ""), channel.get("units", ""), 1.0
    for found in root.iterfind(".//{*}channelProperty[@name='resolution']"):
        if found.get("channel") == name:
            unit = found.get("units", "").removeprefix("1/") or unit
            resolution = to_number(found.get("value", ""), None) or 1.0
    factor = _UNITS.get(name, {}).get(unit)
    return factor / resolution if factor else None


def _running_clock(t: Floats, traces: list["Element"], sizes: list[int]) -> Floats:
    """Some writers restart T in each trace and give its start in `timeOffset`, in ms."""
    if (np.diff(t) >= 0).all():
        return t
    return t + np.repeat([to_number(each.get("timeOffset", "0"), None) / 1000 for each in traces], sizes)


def read(source: Source) -> Samples:
    root = _parse(source)
    channels = _channels(root)
    if len(channels) > _MOST_CHANNELS:
        raise ReadError(f"it has more than the limit of {_MOST_CHANNELS} channels")
    names = [channel.get("name") for channel in channels] or ["X", "Y"]
    traces = root.findall(".//{*}trace")
    if not traces or not {"X", "Y"} <= set(names):
        raise ReadError("it is XML, but holds no InkML traces of X and Y")
    inked = [each.get("type") != "penUp" for each in traces]
    check_pen_strokes(sum(inked))  # before the slow part
    decoded = [_decode(each, len(names), number) for number, each in enumerate(traces, 1)]
    sizes = [len(points) for points in decoded]
    found = dict(zip(names, np.concatenate(decoded).T, strict=True))
    scales = {channel.get("name"): _scale(root, channel) for channel in channels}
    for channel in channels:
        sign = -1 if channel.get("orientation") == "-ve" else 1
        found[channel.get("name")] *= sign * (scales[channel.get("name")] or 1)

    samples = Samples(found["X"], found["Y"], starts=first_points(sizes), y_down=True, fixed_rate=None)
    samples.ink = np.repeat(inked, sizes)
    samples.pressure, samples.azimuth, samples.altitude = found.get("F"), found.get("OA"), found.get("OE")
    samples.unit = "mm" if scales.get("X") else "device"
    if (t := found.get("T")) is not None and len(t) > 1:
        samples.t = _running_clock(t if scales["T"] else t * seconds_per_tick(t), traces, sizes)
    elif (rate := root.find(".//{*}sampleRate")) is not None:
        samples.rate_hz = to_number(rate.get("value", ""), None) or None
        samples.rate_stated = samples.rate_hz is not None
    return samples


def matches(source: Source) -> bool:
    return source.is_markup and source.text.lstrip().startswith("<")


LAYOUT = Layout("inkml", "InkML", matches, read)
