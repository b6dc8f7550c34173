"""A questioned signature beside its references: which can be compared in what, and their ranges."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import floor, isnan, log10
from statistics import median

from sigstudy.pen import Signature
from sigstudy.studies.models import StoredSignature
from verification.methods.measures import MEASURES, Measure, Pen, Scale


@dataclass(frozen=True, eq=False)
class Specimen:
    pen: Pen
    device: str  # empty unless it is known to set this one apart
    stored: StoredSignature | None = None  # None: the questioned one
    number: int = 0  # a reference's place in the order of signing, from 1

    @property
    def unit(self) -> str:
        unit = self.pen.signature.recording.unit
        return "device units" if unit == "device" else unit

    @cached_property
    def values(self) -> dict[str, float]:
        return {name: float(measure.value(self.pen)) for name, measure in MEASURES.items()}

    def key(self, scale: Scale) -> Hashable:
        """Equal for those that share the scale. Few files name their device, so their layout counts too."""
        if scale == Scale.NONE or (scale == Scale.LENGTH and self.unit == "mm"):
            return None
        recording, pressure = self.pen.signature.recording, self.pen.pressure
        layout = "" if recording.synthetic else recording.layout  # one generator, whatever file holds it
        source = (recording.unit, layout, recording.device, self.device)
        if scale == Scale.LENGTH:
            return source
        return source, pressure is not None and bool(
            pressure.max() <= 1
        )  # a fraction, or the sensor's levels


@dataclass(frozen=True)
class Range:
    """One measure of the questioned signature against the references that can be compared with it."""

    label: str
    unit: str
    decimals: int
    value: float  # NaN if it was not recorded
    references: list[float]

    @property
    def low(self) -> float:
        return min(self.references)

    @property
    def high(self) -> float:
        return max(self.references)

    @cached_property
    def middle(self) -> float:
        return median(self.references)

    @property
    def recorded(self) -> bool:
        return not isnan(self.value)

    @property
    def ratio(self) -> float | None:
        return self.value / self.middle if self.references and self.middle > 0 else None

    @property
    def outside(self) -> str:
        """Judged on the digits that are shown, so that the mark never contradicts them."""
        if len(self.references) < 2:
            return ""
        low, value, high = (round(each, self.decimals) for each in (self.low, self.value, self.high))
        return "below" if value < low else "above" if value > high else ""


class Comparison:
    def __init__(
        self, references: Sequence[tuple[StoredSignature, Signature]], questioned: Signature, nearest: int
    ) -> None:
        """`references` are in the order of signing, and `nearest` is a place among them."""
        # A file that names no device is taken to come from the references' one, unless they have several.
        several = len({stored.session.device.casefold() for stored, _ in references} - {""}) > 1
        self.references = [
            Specimen(Pen(signature), stored.session.device.casefold() * several, stored, number)
            for number, (stored, signature) in enumerate(references, 1)
        ]
        self.questioned = Specimen(Pen(questioned), questioned.recording.device.casefold() * several)
        self.nearest = self.references[nearest]
        self.specimens = [self.questioned, *self.references]

    def comparable(self, name: str) -> list[Specimen]:
        """The references that have this measure on the questioned signature's scale."""
        if isnan(self.questioned.values[name]):
            return []
        scale = MEASURES[name].scale
        key = self.questioned.key(scale)
        return [each for each in self.references if each.key(scale) == key and not isnan(each.values[name])]

    @cached_property
    def ranges(self) -> dict[str, Range]:
        """Without the measures that none of the signatures has."""
        return {
            name: self._range(name, measure)
            for name, measure in MEASURES.items()
            if not all(isnan(each.values[name]) for each in self.specimens)
        }

    @property
    def synthetic(self) -> bool:
        return any(each.pen.signature.recording.synthetic for each in self.specimens)

    @property
    def rate_assumed(self) -> bool:
        return any(each.pen.signature.recording.rate_assumed for each in self.specimens)

    @property
    def rests_on_device(self) -> list[str]:
        """The compared units that mean something else on another device."""
        compared = [self.ranges[name] for name in ("width", "peak_pressure") if self.comparable(name)]
        return sorted({each.unit for each in compared} - {"mm"})

    @property
    def share_outside(self) -> float:
        """Of n + 1 signatures by one hand, any is the lowest or the highest with this chance."""
        return 2 / (len(self.references) + 1)

    def _range(self, name: str, measure: Measure) -> Range:
        value = self.questioned.values[name]
        references = [each.values[name] for each in self.comparable(name)]
        decimals = measure.decimals
        if decimals is None:
            smallest = min((abs(each) for each in (value, *references) if abs(each) > 0), default=100)
            decimals = min(max(2 - floor(log10(smallest)), 0), 6)
        return Range(measure.label, measure.unit.format(self.questioned.unit), decimals, value, references)
