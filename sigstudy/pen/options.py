"""What a user can tell the readers, where a file does not say it or says it wrongly."""

from dataclasses import dataclass, field, replace
from typing import Any

SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "0.01 mm": 0.01}
DEGREES = {"deg": 1.0, "0.1 deg": 0.1, "rad": 57.29577951308232}
PEN_MEANINGS = {
    "down": "0 in the air",
    "up": "0 on the surface",
    "start": "0 at a pen stroke’s start",
    "first": "1 at a pen stroke’s start",
    "last": "1 at a pen stroke’s end",
    "stroke": "the pen stroke’s number",
}
CHANNELS = ("x", "y", "t", "pressure", "pen", "azimuth", "altitude", "tilt_x", "tilt_y", "stroke")
TURNS = (0, 90, 180, 270)


@dataclass(frozen=True)
class Columns:
    """Which column of a table, counted from 0, holds each channel. An empty unit is inferred."""

    x: int
    y: int
    t: int | None = None
    pressure: int | None = None
    pen: int | None = None
    azimuth: int | None = None
    altitude: int | None = None
    time_unit: str = ""  # a key of SECONDS
    length_unit: str = ""  # a key of MILLIMETRES, or "px"
    angle_unit: str = ""  # a key of DEGREES
    pen_means: str = "down"  # a key of PEN_MEANINGS
    y_down: bool = False
    tilt_x: int | None = None  # degrees to the right
    tilt_y: int | None = None  # degrees toward the bottom of the sheet
    stroke: int | None = None  # the pen stroke's number, beside a pen state
    pointer_azimuth: bool = False  # it counts from 3 o'clock

    @property
    def places(self) -> dict[str, int]:
        """By channel, for those that it has."""
        return {name: index for name in CHANNELS if (index := getattr(self, name)) is not None}


@dataclass(frozen=True)
class ReadOptions:
    layout: str = ""  # read as this layout, without recognising it
    rate_hz: float | None = None  # for files without a clock
    replace_clock: bool = False  # use rate_hz even where the file has a clock
    flip_y: bool = False
    columns: dict[str, Columns] = field(default_factory=dict)  # by the table's headings, joined with "|"
    turn: int = 0  # degrees clockwise, one of TURNS
    length_unit: str = ""  # for files that state none
    neighbours: str = ""  # the layout of the files around it, which excuses a harmless oddity
    # For any table: by channel, its heading or its column's number from 1; and as in `Columns`.
    headings: dict[str, str] = field(default_factory=dict)
    time_unit: str = ""
    angle_unit: str = ""
    pen_means: str = ""

    def as_dict(self) -> dict[str, Any]:
        """The fields that are set, fit for JSON."""
        given = {name: value for name, value in vars(self).items() if value}
        return given | (
            {"columns": {key: vars(each) for key, each in self.columns.items()}} if self.columns else {}
        )

    @classmethod
    def from_dict(cls, given: dict[str, Any]) -> "ReadOptions":
        columns = {key: Columns(**each) for key, each in given.get("columns", {}).items()}
        return replace(cls(**given), columns=columns)
