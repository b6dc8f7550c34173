"""What a table's column headings say: the channel, and often its unit."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from sigstudy.pen.options import DEGREES, MILLIMETRES, SECONDS, Columns

_AXIS = "(?:pos|position|coord|coordinate|axis|pen|point|client|raw)"
_CHANNELS = {
    "x": re.compile(rf"{_AXIS}?x{_AXIS}?"),
    "y": re.compile(rf"{_AXIS}?y{_AXIS}?"),
    "t": re.compile("t|ts|time|times|timestamp|tstamp|elapsed|elapsedtime|zeit|tiempo|temps"),
    "pressure": re.compile("p|(?:pen|normal)?pres(?:s|sure)?|force|druck|presion|pression"),
    "pen": re.compile(
        "(?:is)?(?:pen|button)(?:down|up|status|state)?|down|contact|touch|onsurface|inair|stroke(?:id|index)?"
    ),
    "azimuth": re.compile("az|azimuth(?:angle)?"),
    "altitude": re.compile("alt|altitude(?:angle)?|elevation"),
}
_SPELLINGS = {
    **dict.fromkeys(["sec", "secs", "second", "seconds"], "s"),
    **dict.fromkeys(["msec", "millis", "millisecond", "milliseconds"], "ms"),
    **dict.fromkeys(["μs", "microseconds"], "us"),
    **dict.fromkeys(["pixel", "pixels"], "px"),
    **dict.fromkeys(["°", "degree", "degrees"], "deg"),
    "radians": "rad",
    "inch": "in",
}
_UNITS = {*SECONDS, *MILLIMETRES, *DEGREES, "px"}
_NUMERIC = re.compile(r"[-+]?[\d.,]{1,40}(?:[eE][-+]?\d+)?")


def plain(text: str) -> str:
    """Letters and digits only, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def is_units_row(cells: list[str]) -> bool:
    """Whether the row under a header is like `s, mm, mm, -`."""
    return any(cells) and not any(each.isdigit() for cell in cells for each in cell)


def is_numeric_row(cells: list[str]) -> bool:
    numbers = sum(_NUMERIC.fullmatch(cell) is not None for cell in cells)
    return numbers >= 2 and numbers > sum(map(bool, cells)) / 2


def _name_and_unit(heading: str) -> tuple[str, str]:
    heading = unicodedata.normalize("NFKC", heading[:100]).lower()
    match = re.fullmatch(r"(.+?)\s*[(\[](.*)[)\]]", heading)
    bracketed = match is not None
    if match := match or re.fullmatch(r"(.+?)(?:[ _]in)?[ _/.]+([^ _/.]+)", heading):
        unit = _SPELLINGS.get(match[2].strip(), match[2].strip())
        if bracketed or unit in _UNITS:
            return plain(match[1]), unit
    return plain(heading), ""


@lru_cache(maxsize=256)
def columns_named(headings: tuple[str, ...]) -> Columns | None:
    """The mapping that these headings spell out, or None if they don't name both x and y."""
    found: dict[str, Any] = {}
    names, units = {}, {}
    for index, heading in enumerate(headings):
        if not heading:
            continue
        name, unit = _name_and_unit(heading)
        channel = next((key for key, pattern in _CHANNELS.items() if pattern.fullmatch(name)), None)
        if channel and channel not in found:
            found[channel], names[channel], units[channel] = index, name, unit
    if "x" not in found or "y" not in found:
        return None
    for key, channel, known in (
        ("time_unit", "t", SECONDS),
        ("length_unit", "x", {*MILLIMETRES, "px"}),
        ("angle_unit", "azimuth", DEGREES),
    ):
        found[key] = units[channel] if units.get(channel) in known else ""
    pen = names.get("pen", "")
    found["pen_means"] = "up" if pen.endswith(("up", "inair")) else "stroke" if "stroke" in pen else "down"
    return Columns(**found)
