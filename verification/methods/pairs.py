"""What alignments have found so far, in a form that can be stored, so that no pair is aligned twice."""

import json
import zlib
from collections.abc import Iterable
from itertools import accumulate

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

    def without_signatures(self, ids: Iterable[int]) -> "Pairs":
        gone = set(ids)
        return Pairs((key, found) for key, found in self.items() if gone.isdisjoint(key[1:]))

    def to_bytes(self) -> bytes:
        header = json.dumps([VERSION, list(self), [len(found) for found in self.values()]])
        return zlib.compress(b"".join([header.encode(), b"\n", *self.values()]), 1)

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview | None) -> "Pairs":
        """Empty where nothing was stored, or another version of the methods stored it."""
        pairs = cls()
        if stored:
            header, _, body = zlib.decompress(stored).partition(b"\n")
            version, keys, lengths = json.loads(header)
            if version == VERSION:
                spans = zip(keys, lengths, accumulate(lengths), strict=True)
                pairs.update((tuple(key), body[end - length : end]) for key, length, end in spans)
        pairs._stored = len(pairs)
        return pairs
