"""What alignments have found so far, in a form that can be stored, so that no pair is aligned twice."""

import io
import json

import numpy as np

from verification.methods.catalogue import VERSION

# What was measured, then the ids of the two signatures, the lower first.
Key = tuple[str, int, int]


class Pairs(dict[Key, bytes]):
    """Differences and warping steps, with no coordinates. An id must keep meaning the same signature."""

    _stored = 0

    @property
    def added(self) -> int:
        """The pairs aligned since this was read."""
        return len(self) - self._stored

    def to_bytes(self) -> bytes:
        """The version, the kinds of measurement, a table of kind, ids and length, and then the values."""
        kinds: dict[str, int] = {}
        numbers = (
            n
            for (kind, a, b), found in self.items()
            for n in (kinds.setdefault(kind, len(kinds)), a, b, len(found))
        )
        table, stream = np.fromiter(numbers, "<u4", 4 * len(self)), io.BytesIO()
        stream.write(f"{VERSION}\n{json.dumps([len(self), *kinds])}\n".encode())
        stream.write(table.data)
        stream.writelines(self.values())
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview | None) -> "Pairs":
        """Empty where nothing was stored, or another version of the methods stored it."""
        pairs, stream = cls(), io.BytesIO(stored or b"")
        if stream.readline() == f"{VERSION}\n".encode():
            pairs._stored, *kinds = json.loads(stream.readline())
            table = np.frombuffer(stream.read(16 * pairs._stored), "<u4").reshape(-1, 4)
            kind, a, b, length = table.T.tolist()
            keys = zip(map(kinds.__getitem__, kind), a, b, strict=True)
            pairs.update(zip(keys, map(stream.read, length), strict=True))
        return pairs
