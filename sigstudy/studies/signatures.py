"""Storing and loading signatures."""

from collections.abc import Iterable

from sigstudy.cores import in_batches
from sigstudy.pen import Signature
from sigstudy.studies.models import Ink, StoredSignature

IDS_PER_QUERY = 500


def describe(signature: Signature) -> dict[str, str | float]:
    """The fields of a StoredSignature that follow from the recording."""
    recording = signature.recording
    return {
        "digest": signature.digest,
        "layout": recording.layout,
        "rate_hz": recording.rate_hz,
        "unit": recording.unit,
        "duration": signature.duration,
        "synthetic": recording.synthetic,
    }


def load_signatures(ids: Iterable[int]) -> dict[int, Signature]:
    """By id. A signature that has since been removed is left out."""
    return {
        signature_id: Signature.from_bytes(points)
        for batch in in_batches(map(int, ids), IDS_PER_QUERY)
        for signature_id, points in Ink.objects.filter(pk__in=batch).values_list("pk", "points")
    }


def with_drawings(
    signatures: Iterable[StoredSignature], sees_ink: bool
) -> list[tuple[StoredSignature, Signature | None]]:
    """Each signature beside its points, or beside None for a user who may not see them."""
    listed = list(signatures)
    drawings = load_signatures(stored.pk for stored in listed) if sees_ink else {}
    return [(stored, drawings.get(stored.pk)) for stored in listed]
