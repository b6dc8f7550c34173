"""Pen data: the Signature type and the readers that produce it."""

from sigstudy.pen.signature import Recording, Signature

__all__ = ["Recording", "Signature"]
