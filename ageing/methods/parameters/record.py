"""Everything that is known about one measure."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Generic, NamedTuple, TypeVar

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


class Cause(Enum):
    """What can move a measure that has not truly changed. Each is a natural logarithm."""

    OVERLAP = auto()  # stroke width over peak interval
    DELAY = auto()  # e^μ over peak interval
    RESPONSE = auto()  # σ
    DURATION = auto()
    FIXED_FILTER = auto()  # duration, where the filter does not follow the tempo: in tracing, or by choice


class Leak(NamedTuple):
    """The range of a measure's false change for each unit of its cause."""

    cause: Cause
    low: float
    high: float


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
    logarithmic: bool = False
    # These two are in the measure's unit if it is logarithmic or circular, and otherwise shares of its mean.
    resolution: float = 0.01  # the most that recording a movement anew, slower or smaller, moves the mean
    leaks: tuple[Leak, ...] = ()

    def yardstick(self, mean: float) -> float:
        return 1.0 if self.logarithmic or self.circular else abs(mean)
