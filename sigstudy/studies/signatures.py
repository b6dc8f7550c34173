"""Storing and loading signatures."""

import hashlib
from collections.abc import Iterable

import numpy as np

from sigstudy.pen import Signature
from sigstudy.studies.models import Ink, StoredSignature

_IDS_PER_QUERY = 500


def digest_of(signature: Signature) -> str:
    """Equal for the same recording, whatever the file's name, separators or line ends."""
    return hashlib.sha256(np.round([signature.t, signature.x, signature.y], 6).tobytes()).hexdigest()


def describe(signature: Signature) -> dict[str, str | float]:
    """The fields of a StoredSignature that follow from the recording."""
    recording = signature.recording
    return {
        "digest": digest_of(signature),
        "layout": recording.layout,
        "rate_hz": recording.rate_hz,
        "unit": recording.unit,
        "duration": signature.duration,
    }


def load_signatures(ids: Iterable[int]) -> dict[int, Signature]:
    """By id. A signature that has since been removed is left out."""
    wanted = [int(signature_id) for signature_id in ids]
    return {
        signature_id: Signature.from_bytes(points)
        for start in range(0, len(wanted), _IDS_PER_QUERY)
        for signature_id, points in Ink.objects.filter(
            pk__in=wanted[start : start + _IDS_PER_QUERY]
        ).values_list("pk", "points")
    }


def with_drawings(
    signatures: Iterable[StoredSignature], sees_ink: bool
) -> list[tuple[StoredSignature, Signature | None]]:
    """Each signature beside its points, or beside None for a user who may not see them."""
    listed = list(signatures)
    drawings = load_signatures(stored.pk for stored in listed) if sees_ink else {}
    return [(stored, drawings.get(stored.pk)) for stored in listed]
