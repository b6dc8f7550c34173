"""What to set beside a flagged recording: its subject's usual ones, and anyone whose it resembles."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sigstudy.pen import quality
from sigstudy.studies.models import StoredSignature, Study
from sigstudy.uploads.flags import outlines_in

_SHOWN = 3


class Likeness(NamedTuple):
    usual: list[int]  # the ids of its subject's most typical recordings of that task
    rival: int | None  # the id of a typical recording of another subject, whose are more like it
    copies: list[int]  # the ids of recordings with the same ink


def likenesses(study: Study, signatures: list[StoredSignature]) -> dict[int, Likeness]:
    """By id."""
    unusual = {each.pk for each in signatures if {"Unusual", "Copy"} & set(each.flag_names)}
    pool = study.signatures.filter(
        genuine=True,
        excluded_reason="",
        task__in={each.task for each in signatures},
        session__subject__withdrawn_at=None,
        origin__isnull=False,
    )
    if not unusual:
        pool = pool.filter(session__subject__in={each.session.subject_id for each in signatures})
    groups = defaultdict[tuple[str, int], dict[int, bytes | memoryview]](dict)
    for pk, task, subject, stored in pool.values_list("pk", "task", "session__subject", "origin__outline"):
        groups[task, subject][pk] = stored
    shapes = {key: (np.array(list(group)), outlines_in(group.values())) for key, group in groups.items()}
    found = {}
    for each in signatures:
        own, outline = (each.task, each.session.subject_id), outlines_in([each.origin.outline])
        rivals = [key for key in shapes if key[0] == each.task] if each.pk in unusual else []
        distances = {key: quality.distances(outline, shapes[key][1])[0] for key in rivals}
        nearest = min(distances, key=distances.__getitem__, default=own)
        is_rival = nearest != own and distances[nearest] < quality.UNLIKE_FLOOR
        usual = [pk for pk in _typical(*shapes[own]) if pk != each.pk] if own in shapes else []
        rival = _typical(*shapes[nearest])[0] if is_rival else None
        copies = study.origins.filter(fingerprint=each.origin.fingerprint).exclude(pk=each.pk)
        copy_ids = list(copies.values_list("pk", flat=True)[:_SHOWN]) if "Copy" in each.flag_names else []
        found[each.pk] = Likeness(usual[:_SHOWN], rival, copy_ids)
    return found


def _typical(ids: np.ndarray, outlines: np.ndarray) -> list[int]:
    """The most typical first."""
    return ids[quality.distances(outlines, outlines).argsort(kind="stable")[: _SHOWN + 1]].tolist()
