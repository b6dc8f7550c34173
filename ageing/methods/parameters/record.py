"""Everything that is known about one measure."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Generic, TypeVar

Source = TypeVar("Source")
LENGTH_UNIT = "tablet units"  # in a measure's unit, it stands for the recordings' own: mm, px or the tablet's


class Family(StrEnum):
    TEMPO = "Tempo"
    SIZE = "Size"
    FLUENCY = "Fluency"
    PRESSURE = "Pressure"
    SHAPE = "Stroke shape"


class Scale(Enum):
    """What two recordings must share before their values can be compared."""

    ANY = auto()
    LENGTH = auto()  # the unit of length, and unless that is mm the device too
    DEVICE = auto()


@dataclass(frozen=True)
class Parameter(Generic[Source]):
    label: str
    unit: str
    description: str
    family: Family
    value: Callable[[Source], float]  # NaN where a recording has none
    scale: Scale = Scale.ANY
    circular: bool = False
    caution: str = ""  # stands beside each of its results
    untested: str = ""  # why it is shown, but never tested
