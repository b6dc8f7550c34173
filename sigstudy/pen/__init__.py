"""Pen data: the Signature type, the readers that produce it, and the dataset that analyses take."""

from typing import TYPE_CHECKING

from sigstudy.lazy import lazy_exports
from sigstudy.pen.errors import ReadError
from sigstudy.pen.options import Columns, ReadOptions
from sigstudy.pen.reading import read, read_bytes
from sigstudy.pen.signature import Recording, Signature
from sigstudy.pen.writing import write

if TYPE_CHECKING:
    from sigstudy.pen.dataset import Dataset
    from sigstudy.pen.loading import load

__all__ = [
    "Columns", "Dataset", "ReadError", "ReadOptions", "Recording", "Signature", "load", "read", "read_bytes",
    "write",
]  # fmt: skip

__getattr__, __dir__ = lazy_exports(__name__, {"Dataset": "dataset", "load": "loading"})
