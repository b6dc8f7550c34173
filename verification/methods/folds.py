"""Folds of writers, so that what is learned from some is tried on the others."""

import hashlib
from collections.abc import Iterable

FOLDS = 10


def folds_of(subjects: Iterable[str]) -> dict[str, int]:
    """Of even size. The order of the codes may follow age or site, so a hash deals them out."""
    shuffled = sorted(set(subjects), key=lambda code: hashlib.blake2b(code.encode()).digest())
    return {code: place % FOLDS for place, code in enumerate(shuffled)}
