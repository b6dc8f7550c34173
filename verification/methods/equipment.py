"""What kind of device made a recording, as far as that changes its scores."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from sigstudy.pen.signature import Signature


class Equipment(NamedTuple):
    unit: str
    pressure: bool
    angles: bool

    @classmethod
    def of(cls, signature: Signature) -> "Equipment":
        return cls(signature.recording.unit, signature.pressure is not None, signature.altitude is not None)

    @property
    def xy_only(self) -> bool:
        return not (self.pressure or self.angles)


def commonest_equipment(signatures: Iterable[Signature]) -> Equipment | None:
    counts = Counter(map(Equipment.of, signatures))
    return max(sorted(counts), key=counts.__getitem__, default=None)


def xy_of(signature: Signature) -> Signature:
    """With x, y and time only."""
    return replace(signature, pressure=None, azimuth=None, altitude=None)
