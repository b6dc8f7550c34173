"""What a table's column headings say: the channel, and often its unit."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from sigstudy.pen.options import DEGREES, MILLIMETRES, SECONDS, Columns

_ON_A_SCREEN = ("client", "page", "offset", "screen", "spline")  # Pointer Events, and Wacom's ink
_AXIS = f"(?:pos|position|coord|coordinate|axis|pen|point|raw|{'|'.join(_ON_A_SCREEN)})"
_CHANNELS = {
    "x": re.compile(rf"{_AXIS}?x{_AXIS}?"),
    "y": re.compile(rf"{_AXIS}?y{_AXIS}?"),
    "t": re.compile(
        "t|ts|time|times|(?:sensor)?timestamp|tstamp|elapsed|elapsedtime|(?:milli)?seconds|zeit|tiempo|temps"
    ),
    "pressure": re.compile("p|(?:pen|normal|sensor)?pres(?:s|sure)?|force|druck|presion|pression"),
    "pen": re.compile("(?:is)?(?:pen|button)(?:down|up|status|state)?|down|contact|touch|onsurface|inair"),
    "azimuth": re.compile("az|(?:sensor)?azimuth(?:angle)?"),
    "altitude": re.compile("alt|(?:sensor)?altitude(?:angle)?|elevation"),
    "tilt_x": re.compile("tiltx|xtilt"),
    "tilt_y": re.compile("tilty|ytilt"),
    "stroke": re.compile("stroke(?:id|index|no|number)?|linenumber"),
}
# Headings that mean a channel only beside another, by which their maker is known.
_DIALECTS = {
    "splinex": {"idx": "stroke"},  # Wacom's ink
    "penstatus": {"tilt": "altitude"},  # BDALab
}
# With these, `buttons` is the pen state of Pointer Events, and not a tablet's side button.
_POINTER_EVENT = re.compile(r"(?i:(?:client|page|offset).?x|pointer.?(?:type|id))|tiltX|azimuthAngle")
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
        spelt = match[2].strip().removeprefix("in ")
        unit = _SPELLINGS.get(spelt, spelt)
        if bracketed or unit in _UNITS:
            return plain(match[1]), unit
    return plain(heading), _SPELLINGS.get(heading, "")


@lru_cache(maxsize=256)
def columns_named(
    headings: tuple[str, ...], told: tuple[tuple[str, int], ...] = (), on_a_screen: bool = False
) -> Columns | None:
    """The mapping that these headings spell out, or None if they don't name both x and y.

    `told` gives the columns of some channels beforehand.
    """
    named = {i: _name_and_unit(heading) for i, heading in enumerate(headings) if heading}
    present = {name for name, _ in named.values()}
    special = {
        name: key for telltale in present & _DIALECTS.keys() for name, key in _DIALECTS[telltale].items()
    }
    if in_a_browser := "buttons" in present and (on_a_screen or any(map(_POINTER_EVENT.fullmatch, headings))):
        special["buttons"] = "pen"  # its `button` only tells what has changed
    found: dict[str, Any] = dict(told)
    ranks = {i: (name not in special, name.startswith(_ON_A_SCREEN)) for i, (name, _) in named.items()}
    for index in sorted(named, key=ranks.__getitem__):
        name = named[index][0]
        patterns = (key for key, pattern in _CHANNELS.items() if pattern.fullmatch(name))
        if (channel := special.get(name) or next(patterns, None)) and index not in found.values():
            found.setdefault(channel, index)
    if "x" not in found or "y" not in found:
        return None
    names, units = ({key: named.get(i, ("", ""))[part] for key, i in found.items()} for part in (0, 1))
    for key, unit, known in (
        ("time_unit", units.get("t"), SECONDS),
        ("length_unit", units["x"], {*MILLIMETRES, "px"}),
        ("angle_unit", units.get("azimuth", units.get("tilt_x")), DEGREES),
    ):
        found[key] = unit if unit in known else ""
    if "pen" not in found and "stroke" in found:
        found["pen"], found["pen_means"] = found.pop("stroke"), "stroke"
    elif names.get("pen", "").endswith(("up", "inair")):
        found["pen_means"] = "up"
    found["y_down"] = names["x"].startswith(_ON_A_SCREEN) or in_a_browser
    spelt = headings[found["azimuth"]] if "azimuth" in found else ""
    found["pointer_azimuth"] = spelt == "azimuthAngle" or names.get("azimuth") == "sensorazimuth"
    return Columns(**found)
