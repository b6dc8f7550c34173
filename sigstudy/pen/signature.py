"""The one in-memory form of a signature, whatever file it came from."""

import hashlib
import json
import zlib
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_CHANNELS = ("t", "x", "y", "pen_down", "pressure", "azimuth", "altitude")


@dataclass(frozen=True)
class Recording:
    """What the reader learned about how a signature was recorded."""

    layout: str = ""
    rate_hz: float = 0.0
    rate_assumed: bool = False
    unit: str = "device"  # of x and y: "mm", "px" or "device"
    clock_repairs: int = 0
    synthetic: bool = False
    rate_unknown: bool = False  # the assumed rate is a mere stand-in: neither file nor layout states one
    device: str = ""
    clock_evened: bool = False  # the file's clock was coarser than its samples
    # What the file says of its writer, by the meanings of a table's columns. It is not stored with the ink.
    stated: dict[str, str] = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Signature:
    """Pen samples, each array of shape (n,).

    `t` is in seconds, starts at 0 and rises strictly; y points up; pressure is in the device's own units;
    angles are in degrees, with azimuth clockwise from 12 o'clock. The first and last points are ink. The pen
    strokes are exactly the runs of `pen_down`: where a file has no in-air points, one in-air point stands in
    each gap to mark the lift.
    """

    t: Floats
    x: Floats
    y: Floats
    pen_down: NDArray[np.bool_]
    pressure: Floats | None = None
    azimuth: Floats | None = None
    altitude: Floats | None = None
    recording: Recording = field(default_factory=Recording)

    @property
    def duration(self) -> float:
        """Seconds from the first ink to the last."""
        return float(self.t[-1] - self.t[0])

    @property
    def pen_strokes(self) -> list[slice]:
        """Each run of points from pen-down to pen-up."""
        edges = np.flatnonzero(np.diff(self.pen_down, prepend=False, append=False)).tolist()
        return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]

    @property
    def in_air_time(self) -> float:
        """Seconds between pen strokes."""
        return float(np.diff(self.t)[~(self.pen_down[1:] & self.pen_down[:-1])].sum())

    @property
    def digest(self) -> str:
        """Equal for the same recording, whatever the file's name, separators or line ends."""
        return hashlib.sha256(np.round([self.t, self.x, self.y], 6).tobytes()).hexdigest()

    def to_bytes(self, compression: int = 1) -> bytes:
        """The stored form: a line of JSON, then the channels as little-endian doubles, all deflated."""
        names = [name for name in _CHANNELS if getattr(self, name) is not None]
        recording = {name: value for name, value in vars(self.recording).items() if name != "stated"}
        header = json.dumps({"channels": names, "recording": recording}).encode()
        values = np.array([getattr(self, name) for name in names], dtype="<f8")
        return zlib.compress(header + b"\n" + values.tobytes(), compression)

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> "Signature":
        header, _, body = zlib.decompress(stored).partition(b"\n")
        described = json.loads(header)
        values = np.frombuffer(body, dtype="<f8").reshape(len(described["channels"]), -1).copy()
        channels = dict(zip(described["channels"], values, strict=True))
        channels["pen_down"] = channels["pen_down"] > 0
        return cls(**channels, recording=Recording(**described["recording"]))
