"""What a user can tell the readers, where a file does not say it or says it wrongly."""

from dataclasses import dataclass, field

SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "0.01 mm": 0.01}
DEGREES = {"deg": 1.0, "0.1 deg": 0.1, "rad": 57.29577951308232}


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
    pen_means: str = "down"  # 1 is "down" or "up"; or a new value starts each "stroke"; or 0 is a "start"
    y_down: bool = False


@dataclass(frozen=True)
class ReadOptions:
    layout: str = ""  # read as this layout, without recognising it
    rate_hz: float | None = None  # for files without a clock
    replace_clock: bool = False  # use rate_hz even where the file has a clock
    flip_y: bool = False
    columns: dict[str, Columns] = field(default_factory=dict)  # by the table's headings, joined with "|"
