"""Pen data: the Signature type and the readers that produce it."""

from sigstudy.pen.errors import ReadError
from sigstudy.pen.options import Columns, ReadOptions
from sigstudy.pen.reading import read, read_bytes
from sigstudy.pen.signature import Recording, Signature

__all__ = ["Columns", "ReadError", "ReadOptions", "Recording", "Signature", "read", "read_bytes"]
