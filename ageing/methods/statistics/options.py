"""What a researcher can choose about an analysis. Pages import this module, so it has no heavy imports."""

from dataclasses import dataclass
from typing import NamedTuple

ALPHA = 0.05
# Fewest subjects for a test within subjects, a test between subjects, and the estimation of age.
MIN_PAIRED = 3
MIN_PER_GROUP = 5
MIN_FOR_ESTIMATION = 10
NO_AGE_LIMIT = 120
FOLDS = 10


class AgeGroup(NamedTuple):
    """Ages in completed years, both ends included."""

    youngest: int
    oldest: int

    @property
    def label(self) -> str:
        return f"{self.youngest}+" if self.oldest >= NO_AGE_LIMIT else f"{self.youngest}–{self.oldest}"


DEFAULT_GROUPS = (AgeGroup(18, 21), AgeGroup(59, 72))


@dataclass(frozen=True)
class Options:
    """An empty or missing filter lets everyone through. The age filter reads the age at the first session."""

    baseline: str = ""
    groups: tuple[AgeGroup, ...] = DEFAULT_GROUPS
    sex: str = ""
    hand: str = ""
    device: str = ""
    min_age: int | None = None
    max_age: int | None = None
    include_poor_fits: bool = False
    seed: int = 0
