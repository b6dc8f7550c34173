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
    """An empty or missing filter lets everyone through. The age filter reads the age at the first session.

    Variables go by name: any column of a subject or session table, or age, sex, hand, device and rate_hz.
    """

    baseline: str = ""
    groups: tuple[AgeGroup, ...] = DEFAULT_GROUPS  # where the default ones don't fit, others are chosen
    sex: str = ""
    hand: str = ""
    device: str = ""
    min_age: int | None = None
    max_age: int | None = None
    include_poor_fits: bool = False
    seed: int = 0
    task: str = ""  # empty for each task in turn
    compare: tuple[str, ...] = ()  # variables whose groups are compared, or that measures may go with
    reference: str = ""  # the level that the others are compared with
    adjust: tuple[str, ...] = ()  # covariates
    where: tuple[str, ...] = ()  # conditions on variables, such as "site = A" or "moca >= 26"
    primary: tuple[str, ...] = ()  # measures, as "mean_speed" or "spiral: mean_speed"

    def __post_init__(self) -> None:
        for name in ("compare", "adjust", "where", "primary"):
            given = getattr(self, name) or ()
            listed = [given] if isinstance(given, str) else given
            object.__setattr__(self, name, tuple(dict.fromkeys(listed)))
