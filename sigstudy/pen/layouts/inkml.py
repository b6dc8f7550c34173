"""W3C InkML: traces of points, each in the channels of its context."""

from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sigstudy.pen.angles import from_tilt
from sigstudy.pen.clock import period_of, seconds_per_tick
from sigstudy.pen.errors import ReadError
from sigstudy.pen.inkml.contexts import Context, Document
from sigstudy.pen.inkml.traces import decode, first_width
from sigstudy.pen.layouts import Layout
from sigstudy.pen.markup import parse_xml
from sigstudy.pen.options import DEGREES, MILLIMETRES, SECONDS
from sigstudy.pen.samples import Samples, check_pen_strokes, checked_rate, first_points
from sigstudy.pen.signature import Floats
from sigstudy.pen.source import Source, to_number
from sigstudy.pen.stroke_times import in_sequence

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_MOST_CHANNELS = 20
_LENGTHS = MILLIMETRES | {"himetric": 0.01, "pt": 25.4 / 72, "pc": 25.4 / 6}
_UNITS = {"X": _LENGTHS, "Y": _LENGTHS, "T": SECONDS} | dict.fromkeys(["OA", "OE", "OTx", "OTy"], DEGREES)
_FACTS = {"writer": "subject", "age": "age", "gender": "sex", "hand": "hand"}  # by an annotation's type


class _Format(NamedTuple):
    names: list[str]
    regular: int  # the others are intermittent
    factors: Floats  # to mm, seconds and degrees, with the direction
    scaled: set[str]  # the channels whose unit is known
    origin: "Element | None"  # the timestamp that T counts from


class _Trace(NamedTuple):
    element: "Element"
    channels: dict[str, Floats]
    format: _Format
    start_s: float  # of its context

    @property
    def size(self) -> int:
        return len(self.channels["X"])

    def seconds(self, attribute: str) -> float:
        return to_number(self.element.get(attribute, "0"), None) / 1000


def read(source: Source) -> Samples:
    document = Document(parse_xml(source.text))
    traces = _traces(document)
    if len(units := {"X" in each.format.scaled for each in traces}) > 1:
        raise ReadError("some of its traces give their unit of length and some don't; save them apart")
    sizes = [each.size for each in traces]
    shared = set.intersection(*(set(each.channels) for each in traces)) - {"T", "S"}
    found = {name: _held(np.concatenate([each.channels[name] for each in traces])) for name in shared}
    samples = Samples(found["X"], found["Y"], pressure=found.get("F"), y_down=True, fixed_rate=None)
    samples.unit = "mm" if units.pop() else "device"
    samples.ink = np.concatenate([_ink(each) for each in traces])
    continued = [each.element.get("continuation") in ("middle", "end") for each in traces]
    samples.starts = first_points(sizes) & ~np.repeat(continued, sizes)
    if found.keys() >= {"OA", "OE"}:
        samples.azimuth, samples.altitude = found["OA"], found["OE"]
    elif found.keys() >= {"OTx", "OTy"}:
        samples.azimuth, samples.altitude = from_tilt(found["OTx"], found["OTy"])
    samples.t = _own_clock(traces)
    if samples.t is None and (rate := _rate(document.root, traces) or source.options.rate_hz):
        checked_rate(rate)
        starts = [each.start_s + each.seconds("timeOffset") for each in traces]
        samples.t = in_sequence(
            [np.arange(size) / rate for size in sizes], np.subtract(starts, starts[0]).tolist(), 1 / rate
        )
    notes = {
        each.get("type", "").lower(): each.text or "" for each in document.root.iterfind("{*}annotation")
    }
    samples.synthetic = "synthetic" in notes
    samples.stated = {meaning: notes[kind] for kind, meaning in _FACTS.items() if kind in notes}
    return samples


def _traces(document: Document) -> list[_Trace]:
    """Those that have points."""
    drawn = document.traces()
    check_pen_strokes(sum(each.get("type") != "penUp" and "priorRef" not in each.attrib for each, _ in drawn))
    formats = document.root.findall(".//{*}traceFormat")
    sources = document.root.findall(".//{*}inkSource")
    sole_source = sources[0] if len(sources) == 1 else document.root if not sources else None
    format_of, traces = cache(lambda context: _format(document, context)), []
    for number, (element, context) in enumerate(drawn, 1):
        text = element.text or ""
        if context.format is None and formats:  # some writers define one, and never refer to it
            lent = Context(formats[0], sole_source, context.timestamp)
            context = lent if first_width(text) >= format_of(lent).regular else context
        format = format_of(context if context.source is not None else context._replace(source=sole_source))
        if len(values := decode(text, format.regular, len(format.names), number) * format.factors):
            start_s = document.start_ms(context.timestamp if format.origin is None else format.origin) / 1000
            traces.append(_Trace(element, dict(zip(format.names, values.T, strict=True)), format, start_s))
    if not traces:
        raise ReadError("it is XML, but holds no InkML traces of X and Y")
    return traces


def _format(document: Document, context: Context) -> _Format:
    if context.format is None:
        return _Format(["X", "Y"], 2, np.ones(2), set(), None)
    regular = context.format.findall("{*}channel") or context.format.findall("{*}regularChannels/{*}channel")
    channels = regular + context.format.findall("{*}intermittentChannels/{*}channel")
    if len(channels) > _MOST_CHANNELS:
        raise ReadError(f"it has more than the limit of {_MOST_CHANNELS} channels")
    names = [channel.get("name", "") for channel in channels]
    if not {"X", "Y"} <= set(names):
        raise ReadError("it is XML, but holds no InkML traces of X and Y")
    scales = [_scale(channel, context.source) for channel in channels]
    signs = [-1 if channel.get("orientation") == "-ve" else 1 for channel in channels]
    return _Format(
        names,
        len(regular),
        np.multiply(signs, [scale or 1 for scale in scales]),
        {name for name, scale in zip(names, scales, strict=True) if scale},
        document.referred(channels[names.index("T")], "respectTo") if "T" in names else None,
    )


def _scale(channel: "Element", source: "Element | None") -> float | None:
    name, unit, resolution = channel.get("name", ""), channel.get("units", ""), 1.0
    for found in () if source is None else source.iterfind(".//{*}channelProperty[@name='resolution']"):
        if found.get("channel") == name:
            unit = found.get("units", "").removeprefix("1/") or unit
            resolution = to_number(found.get("value", ""), None) or 1.0
    factor = _UNITS.get(name, {}).get(unit)
    return factor / resolution if factor else None


def _held(values: Floats) -> Floats:
    """A value that is not given is the one before, or at the start the first."""
    given = ~np.isnan(values)
    if not given.any():
        return np.zeros_like(values)
    return values[np.maximum.accumulate(np.where(given, np.arange(len(values)), given.argmax()))]


def _ink(trace: _Trace) -> np.ndarray:
    """By the tip switch, or else by the trace's type."""
    kind, switch = trace.element.get("type"), trace.channels.get("S")
    if switch is None and kind == "indeterminate":
        switch = trace.channels.get("F")
    if switch is None or kind == "penUp" or np.isnan(switch).all():
        return np.full(trace.size, kind != "penUp")
    return _held(switch) != 0


def _own_clock(traces: list[_Trace]) -> Floats | None:
    """From T. It may run through the document, count from each context's timestamp, or from each trace's."""
    clocks = []
    for each in traces:
        if "T" not in each.channels or not len(given := np.flatnonzero(~np.isnan(each.channels["T"]))):
            return None
        clocks.append(np.interp(np.arange(each.size), given, each.channels["T"][given]))
    if not np.ptp(t := np.concatenate(clocks)):
        return None
    unit = 1.0 if "T" in traces[0].format.scaled else seconds_per_tick(t)
    starts = np.array([each.start_s - traces[0].start_s for each in traces])
    if len(clocks) > 1 and all(own[0] == 0 for own in clocks):
        starts += [each.seconds("timeOffset") for each in traces]
        return in_sequence([own * unit for own in clocks], starts.tolist(), period_of(np.diff(t)) * unit)
    if all(a[-1] <= b[0] for a, b in pairwise(clocks)) and all(each.format.origin is None for each in traces):
        return t * unit
    if not starts.any() and any(b[0] <= a[0] for a, b in pairwise(clocks)):
        starts += [each.seconds("timeOffset") for each in traces]
    return t * unit + starts.repeat([each.size for each in traces])


def _rate(root: "Element", traces: list[_Trace]) -> float | None:
    """As stated, or as the traces' durations give it."""
    if (stated := root.find(".//{*}sampleRate")) is not None:
        return max(to_number(stated.get("value", ""), None), 0) or None
    seconds = [each.seconds("duration") for each in traces]
    steps = sum(each.size - 1 for each, lasted in zip(traces, seconds, strict=True) if lasted > 0)
    return steps / sum(lasted for lasted in seconds if lasted > 0) if steps else None


LAYOUT = Layout("inkml", "InkML", lambda source: source.markup == "xml", read, last_resort=True)
