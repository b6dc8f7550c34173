"""A variable is any other fact about a subject or a session. Pages import this, so it stays light."""

import datetime
import math
import re
import unicodedata
from enum import StrEnum
from typing import NamedTuple

SUBJECT, SESSION = "subject", "session"

# docs/variables.md states the same figures.
MOST_VARIABLES = 500  # of a study
MOST_COLUMNS = 600  # of a table
MOST_CELLS = 2_000_000  # of a table, in the columns that would be variables
LONGEST_NAME = 64
LONGEST_HEADING = 120
LONGEST_LEVEL = 120
LONGEST_TEXT = 2_000

# The columns that a dataset, a run's inputs and the exports have of their own.
_TAKEN = re.compile(
    "id|file|subject|session|task|kind|genuine|number|digest|rate_hz|unit|synthetic|left_out|session_order|"
    "compared_as|wave|elapsed_days|age|sex|hand|device|(?:subject|session|signature)_id|fit|flagged|flags|"
    "date|birth_date"
)

Typed = float | str | datetime.date


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"

    @property
    def analysable(self) -> bool:
        """The others can identify someone, so they stay out of a study's analyses."""
        return self in (Kind.NUMBER, Kind.CATEGORY)

    def read(self, text: str | None) -> Typed | None:
        """Values are kept as text, so that retyping loses nothing. None for one that is not of this kind."""
        if not text:
            return None
        try:
            if self is Kind.NUMBER:
                return number if math.isfinite(number := float(text)) and "_" not in text else None
            if self is Kind.DATE:
                return datetime.date.fromisoformat(text)
        except ValueError:
            return None
        return text if self is Kind.TEXT or len(text) <= LONGEST_LEVEL else None


class Variable(NamedTuple):
    name: str  # of its column in a dataset
    label: str  # the heading as it was written
    kind: Kind
    of: str  # "subject" or "session"


def words_of(heading: str) -> list[str]:
    """In lower case and without accents."""
    letters = unicodedata.normalize("NFKD", heading[: 2 * LONGEST_HEADING]).casefold()
    return re.findall(r"[^\W_]+", "".join(each for each in letters if not unicodedata.combining(each)))


def name_for(heading: str) -> str:
    """`MoCA total` gives `moca_total`. Room is left for a number that tells equal headings apart."""
    name = "_".join(words_of(heading)) or "column"
    name = f"var_{name}" if name[0].isdigit() else f"{name}_var" if _TAKEN.fullmatch(name) else name
    return name[: LONGEST_NAME - 4].rstrip("_")


def level_key(text: str) -> str:
    """Equal for levels that differ only in case or spaces."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
