"""The warping paths found so far, in a form that can be stored, so that no pair is aligned twice."""

import json
import zlib
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from verification.methods.catalogue import VERSION

# What was aligned, then the ids of the two signatures, the lower first.
Key = tuple[str, int, int]


class Paths:
    """One byte a step: 1 moves on in the first signature, 2 in the second, 3 in both.

    Paths hold no coordinates. An id must mean the same signature for as long as its paths are kept.
    """

    def __init__(self, steps: dict[Key, bytes] | None = None) -> None:
        self.steps = steps or {}
        self.added = 0  # since this object was made or read

    def __len__(self) -> int:
        return len(self.steps)

    def add(self, key: Key, path: np.ndarray) -> None:
        travelled = path[:, 0] + 2 * path[:, 1]
        self.steps[key] = (travelled[1:] - travelled[:-1]).astype(np.uint8).tobytes()
        self.added += 1

    def get(self, key: Key) -> np.ndarray | None:
        if key not in self.steps:
            return None
        steps = np.frombuffer(b"\0" + self.steps[key], np.uint8)
        return _MOVES.take(steps, axis=0).cumsum(axis=0)

    def without_signatures(self, ids: Iterable[int]) -> "Paths":
        gone = set(ids)
        return Paths({key: steps for key, steps in self.steps.items() if gone.isdisjoint(key[1:])})

    def to_bytes(self) -> bytes:
        header = json.dumps([VERSION, list(self.steps), [len(steps) for steps in self.steps.values()]])
        packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        return packer.compress(b"".join([header.encode(), b"\n", *self.steps.values()])) + packer.flush()

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview | None) -> "Paths":
        """Empty where nothing was stored, or another version of the methods stored it."""
        if not stored:
            return cls()
        header, _, body = zlib.decompress(stored).partition(b"\n")
        version, keys, lengths = json.loads(header)
        if version != VERSION:
            return cls()
        spans = zip(keys, lengths, accumulate(lengths), strict=True)
        return cls({tuple(key): body[end - length : end] for key, length, end in spans})


_MOVES = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], dtype=np.int64)
