from dataclasses import dataclass


@dataclass(frozen=True)
class Identity:
    """Whose signature a file claims to be, and from when. None where unknown."""

    subject: str | None = None
    session: str | None = None
    genuine: bool | None = None
    number: int | None = None  # the order of signing
    month: float | None = None  # the session's nominal offset from the first
    task: str | None = None
    doubt: str = ""  # why its subject or its kind is unknown
