"""Signatures set aside while a dataset is in use."""

import threading
import weakref
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile

from sigstudy.pen import limits
from sigstudy.pen.signature import Signature

_IN_MEMORY = 32 * limits.MB


class Spool:
    """Past a few megabytes they go into a private file, so that memory stays flat."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (it lives as long as the dataset)
        weakref.finalize(self, self._file.close)
        self._ends = [0]
        self._reading = threading.Lock()

    def put(self, signature: Signature) -> int:
        """Returns its id, from 1."""
        on_disk = self._ends[-1] > _IN_MEMORY  # only there is compressing worth its time
        stored = signature.to_bytes(compression=int(on_disk))
        self._ends.append(self._ends[-1] + self._file.write(stored))
        return len(self._ends) - 1

    def get(self, ids: Iterable[int]) -> dict[int, Signature]:
        found = {}
        with self._reading:
            for id in map(int, ids):
                self._file.seek(self._ends[id - 1])
                found[id] = Signature.from_bytes(self._file.read(self._ends[id] - self._ends[id - 1]))
        return found
