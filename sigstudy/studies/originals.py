"""The original of a recording that shared its file with others.

One of them holds the whole file, and each of the rest its own lines (see pen/splitting.py).
"""

from collections import defaultdict
from contextlib import suppress

from django.db.models import QuerySet
from django.db.models.functions import Length

from sigstudy.pen import ReadError
from sigstudy.pen.parts import parse_name
from sigstudy.pen.reading import one_recording
from sigstudy.studies.models import Ink, StoredSignature


def original_of(signature: StoredSignature) -> tuple[str, bytes]:
    """Its file's name and content: the whole file while the subject has that, else its own lines."""
    own, name = bytes(signature.ink.original), parse_name(signature.file)
    if name.task:
        relatives = Ink.objects.filter(
            signature__session__subject=signature.session.subject_id,
            signature__file__startswith=f"{name.file} [",
        )
        larger = relatives.annotate(size=Length("original")).filter(size__gt=len(own)).order_by("-size")
        for data in map(bytes, larger.values_list("original", flat=True).iterator(1)):
            with suppress(ReadError):  # another file of the same name
                if one_recording(data, signature.file) == own:
                    return name.file.rpartition("/")[2], data
    return name.file.rpartition("/")[2], own


def keep_subjects_apart(signatures: QuerySet[StoredSignature]) -> None:
    """Of one upload. A file whose recordings went to several subjects is not kept whole, since erasing one
    of them would leave their ink with another."""
    by_file = defaultdict[str, list[tuple[int, str, int]]](list)
    for row in signatures.filter(file__endswith="]").values_list("pk", "file", "session__subject").iterator():
        by_file[parse_name(row[1]).file].append(row)
    for rows in by_file.values():
        if len({subject for *_, subject in rows}) > 1:
            for pk, name, _ in rows:
                ink = Ink.objects.filter(pk=pk)
                ink.update(original=one_recording(bytes(ink.values_list("original", flat=True).get()), name))
