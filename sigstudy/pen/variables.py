"""A variable is any other fact about a subject or a session. Pages import this, so it stays light."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"

    @property
    def analysable(self) -> bool:
        """The others can identify someone, so they stay out of a study's analyses."""
        return self in (Kind.NUMBER, Kind.CATEGORY)


class Variable(NamedTuple):
    name: str  # of its column in a dataset
    label: str  # the heading as it was written
    kind: Kind
    of: str  # "subject" or "session"
