"""UNIPEN: keywords that begin with a dot, and rows of coordinates under `.PEN_DOWN` and `.PEN_UP`."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from sigstudy.pen.clock import seconds_per_tick
from sigstudy.pen.errors import ReadError
from sigstudy.pen.layouts import Layout
from sigstudy.pen.options import SECONDS
from sigstudy.pen.parts import Part, check_count
from sigstudy.pen.samples import Samples, check_pen_strokes, checked_rate, first_points
from sigstudy.pen.source import Source, parse_numbers, to_number
from sigstudy.pen.stroke_times import times_from_rate

_KEYWORD = re.compile(r"\s*\.([A-Z][A-Z_]*)(.*)")
_PEN_DOWN = re.compile(r"\.PEN_DOWN\b(?<![^\s]\.PEN_DOWN)")
_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_FACTS = {"subject": "WRITER_ID", "age": "AGE", "sex": "SEX", "hand": "HAND"}
_NEEDED = re.compile(rf"COORD|[XY]_POINTS_PER_(?:MM|INCH)|POINTS_PER_SECOND|{'|'.join(_FACTS.values())}")


@dataclass
class _Component:
    is_ink: bool
    line: int  # of its keyword, from 1
    rows: list[str]  # from the rest of that line on
    wait_ms: float = 0.0  # since the one before


@dataclass
class _Document:
    settings: dict[str, str] = field(default_factory=dict)
    components: list[_Component] = field(default_factory=list)  # those with points
    # Each one's level, its components, and the numbers of components before it and before its set.
    segments: list[tuple[str, str, int, int]] = field(default_factory=list)


def _parse(lines: list[str]) -> _Document:
    document, wait_ms, set_start = _Document(), 0.0, 0
    keywords = [(index, match) for index, line in enumerate(lines) if (match := _KEYWORD.match(line))]
    for (index, match), end in zip(
        keywords, [*(index for index, _ in keywords[1:]), len(lines)], strict=False
    ):
        keyword, rows = match[1], [match[2], *lines[index + 1 : end]]
        text = " ".join(" ".join(rows[:3]).split())
        if keyword in ("PEN_DOWN", "PEN_UP"):
            if any(map(str.strip, rows)):
                document.components.append(_Component(keyword == "PEN_DOWN", index + 1, rows, wait_ms))
                wait_ms = 0.0
        elif keyword == "DT":
            wait_ms += to_number(text, index + 1)
        elif keyword == "START_SET":
            set_start = len(document.components)
        elif keyword == "SEGMENT" and text:
            level, delineation = [*text.split(), ""][:2]
            document.segments.append((level, delineation, len(document.components), set_start))
        elif (
            _NEEDED.fullmatch(keyword)
            and document.components
            and document.settings.get(keyword, text) != text
        ):
            raise ReadError(f"its .{keyword} changes; save a file for each writer and device", index + 1)
        else:
            document.settings[keyword] = text
    return document


def read(source: Source) -> Samples:
    document = _parse(source.lines)
    settings, components = document.settings, document.components
    if not components:
        raise ReadError("it holds no points")
    check_pen_strokes(sum(each.is_ink for each in components))
    names = settings.get("COORD", "X Y").upper().split()
    if not {"X", "Y"} <= set(names):
        raise ReadError("its .COORD names no X and Y")
    expected = ".COORD names" if "COORD" in settings else "a file without .COORD has"
    blocks = [_points(each, len(names), expected) for each in components]
    found, sizes = dict(zip(names, np.concatenate(blocks).T, strict=True)), [*map(len, blocks)]
    samples = Samples(found["X"], found["Y"], starts=first_points(sizes), pressure=found.get("P"))
    samples.ink = np.repeat([each.is_ink for each in components], sizes)
    if per_mm := _points_per_mm(settings, "X"):
        samples.x, samples.y = samples.x / per_mm, samples.y / (_points_per_mm(settings, "Y") or per_mm)
        samples.unit = "mm"
    if "T" in found and np.ptp(found["T"]):
        unit = SECONDS.get(source.options.time_unit) or seconds_per_tick(found["T"])
        samples.t, samples.fixed_rate = found["T"] * unit, None
    elif rate := _number(settings, "POINTS_PER_SECOND") or source.options.rate_hz:
        samples.t = times_from_rate(
            sizes, checked_rate(rate), waits=[each.wait_ms / 1000 for each in components]
        )
    samples.stated = {meaning: settings.get(keyword, "").strip('"') for meaning, keyword in _FACTS.items()}
    return samples


def _points(component: _Component, width: int, expected: str) -> np.ndarray:
    first = next(index for index, row in enumerate(component.rows) if row.strip())
    values = parse_numbers(component.rows[first:], component.line + first)
    if values.shape[1] != width:
        raise ReadError(f"it has {values.shape[1]} values where {expected} {width}", component.line + first)
    return values


def _number(settings: dict[str, str], keyword: str) -> float:
    """0 where it is not given."""
    text = settings.get(keyword, "?").partition(" ")[0]
    return 0.0 if text in ("?", "") else max(to_number(text, None), 0.0)


def _points_per_mm(settings: dict[str, str], axis: str) -> float:
    return _number(settings, f"{axis}_POINTS_PER_MM") or _number(settings, f"{axis}_POINTS_PER_INCH") / 25.4


def split(source: Source) -> list[Part]:
    """A recording for each segment of the highest level, such as each word, if they share no component."""
    if b".SEGMENT" not in source.data or not matches(source):
        return []
    document = _parse(source.lines)
    levels = [segment[0] for segment in document.segments]
    level = next(
        (each for each in [*document.settings.get("HIERARCHY", "").split(), *levels] if each in levels), ""
    )
    check_count(levels.count(level))
    segments, count = [each for each in document.segments if each[0] == level], len(document.components)
    ends = [*(before for _, _, before, _ in segments[1:]), count]
    spans = [_span(*segment[1:], end) for segment, end in zip(segments, ends, strict=False)]
    if (
        len(spans) < 2
        or not all(spans)
        or spans[-1].stop > count
        or any(a.stop > b.start for a, b in pairwise(spans))
    ):
        return []
    head = [f".{keyword} {text}" for keyword, text in document.settings.items() if _NEEDED.fullmatch(keyword)]
    parts = [
        Part(level.lower(), _written(head, document.components[each.start : each.stop])) for each in spans
    ]
    covered = {index for each in spans for index in each}
    if any(each.is_ink and index not in covered for index, each in enumerate(document.components)):
        parts.append(Part("unnamed", b"", problem=f"this ink is in no segment of the level {level[:40]}"))
    return parts


def _span(delineation: str, before: int, set_start: int, next_start: int) -> range:
    """Empty for one that cuts components. Without numbers, a segment runs to the next."""
    if not delineation[:1].isdigit():
        return range(before, next_start)
    matches = [_RANGE.fullmatch(each) for each in delineation.split(",")]
    ends = [int(number) for match in matches if match for number in match.groups() if number]
    return range(set_start + min(ends), set_start + max(ends) + 1) if all(matches) else range(0)


def _written(head: list[str], components: list[_Component]) -> bytes:
    blocks = (
        f".DT {each.wait_ms:g}\n.PEN_{'DOWN' if each.is_ink else 'UP'}" + "\n".join(each.rows)
        for each in components
    )
    return "\n".join([*head, *blocks, ""]).encode()


def matches(source: Source) -> bool:
    return bool(_PEN_DOWN.search(source.text))


LAYOUT = Layout("unipen", "UNIPEN", matches, read, split=split, reads_whole=True)
