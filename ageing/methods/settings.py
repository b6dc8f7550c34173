"""The choices that shape a fit. Pages import this module, so it stays free of heavy imports."""

from dataclasses import dataclass

# Raise this whenever a change alters fitted values: stored fits of another version are then made again.
EXTRACTOR_VERSION = 3
FIRST_TO_FOLLOW_TEMPO = 3

CUTOFF_RANGE_HZ = (4.0, 30.0)
TARGET_RANGE_DB = (15.0, 35.0)


class FitError(ValueError):
    """A signature that can't be fitted; the message says why."""


class NotWritingError(FitError):
    """A recording of which no measure would mean anything."""


@dataclass(frozen=True)
class FitSettings:
    """Without a cut-off, each recording gets the one that suits its tempo."""

    cutoff_hz: float | None = None
    target_snr_db: float = 25.0

    def __post_init__(self) -> None:
        if self.cutoff_hz is not None and not CUTOFF_RANGE_HZ[0] <= self.cutoff_hz <= CUTOFF_RANGE_HZ[1]:
            raise ValueError("The cut-off must be between {:g} and {:g} Hz.".format(*CUTOFF_RANGE_HZ))
        if not TARGET_RANGE_DB[0] <= self.target_snr_db <= TARGET_RANGE_DB[1]:
            raise ValueError("The target SNR must be between {:g} and {:g} dB.".format(*TARGET_RANGE_DB))

    def __str__(self) -> str:
        cutoff = "by tempo" if self.cutoff_hz is None else f"{self.cutoff_hz:g} Hz"
        return f"cut-off {cutoff}, target {self.target_snr_db:g} dB"
