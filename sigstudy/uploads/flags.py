"""Quality-control flags. They name no other subject, so that erasing one leaves no trace in them."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from statistics import median_low
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from sigstudy.cores import in_batches
from sigstudy.pen import Signature, quality
from sigstudy.pen.metadata.naming import named_as_forgery
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from sigstudy.studies.models import StoredSignature, Study
from sigstudy.studies.signatures import IDS_PER_QUERY
from sigstudy.uploads.models import Origin

_COPIED_ELSEWHERE = "Copy: the same signature is also filed under another subject."
_RATE_TOLERANCE = 0.1
_SUBJECTS_PER_JOB = 50


def own_flags(signature: Signature) -> str:
    return "\n".join(quality.faults_of(signature))


def stored_outline(signature: Signature) -> bytes:
    return quality.outline(signature).astype("<f4").tobytes()


def outlines_in(stored: Iterable[bytes | memoryview]) -> np.ndarray:
    return np.array([np.frombuffer(each, "<f4") for each in stored])


def subjects_concerned(study: Study, origins: QuerySet[Origin]) -> list[int]:
    """Those whose flags depend on these signatures: their owners, and others who have the same ink."""
    copies = study.origins.filter(fingerprint__in=origins.values("fingerprint"))
    return sorted(copies.values_list("signature__session__subject", flat=True).distinct())


def check_after_edit(study: Study, subject_ids: list[int]) -> None:
    """A signature that was removed can't say whose copy it was, so every flagged copy is looked at again."""
    copies = study.signatures.filter(flags__contains=_COPIED_ELSEWHERE)
    refresh_flags(study, {*subject_ids, *copies.values_list("session__subject", flat=True)})


def add_flag_stage(run: Run, subject_ids: list[int]) -> None:
    add_stage(run, check_quality, "Checking quality", in_batches(subject_ids, _SUBJECTS_PER_JOB))


def check_quality(job: Job) -> None:
    with saving(job):
        refresh_flags(job.run.study, job.items)


def refresh_flags(study: Study, subject_ids: Iterable[int]) -> None:
    copies = study.origins.filter(fingerprint=OuterRef("origin__fingerprint"))
    owner = {"signature__session__subject": OuterRef("session__subject")}
    rows = (
        StoredSignature.objects.filter(session__subject__in=list(subject_ids), origin__isnull=False)
        .annotate(
            copied_elsewhere=Exists(copies.exclude(**owner)),
            copied_here=Exists(copies.filter(**owner).exclude(pk=OuterRef("pk"))),
        )
        .order_by("session__subject", "task", "session", "number", "file")
        .values_list(
            *("pk", "session__subject", "genuine", "rate_hz", "flags", "copied_elsewhere", "copied_here"),
            *("origin__own_flags", "origin__kept_flags", "origin__outline", "task", "file", "layout"),
            named=True,
        )
    )
    changed = defaultdict(list)
    for _, group in groupby(rows, lambda row: (row.session__subject, row.task)):
        theirs = list(group)
        for row, flags in zip(theirs, _flags_within_a_task(theirs), strict=True):
            if flags != row.flags:
                changed[flags].append(row.pk)
    for flags, ids in changed.items():
        for batch in in_batches(ids, IDS_PER_QUERY):
            StoredSignature.objects.filter(pk__in=batch).update(flags=flags)


def _flags_within_a_task(rows: list[Any]) -> Iterable[str]:
    """Of one subject."""
    others = "signatures" if rows[0].task == SIGNATURE else "recordings of this task"
    usual_rate = median_low(row.rate_hz for row in rows)
    genuine = [row for row in rows if row.genuine]
    outlines = outlines_in(row.origin__outline for row in genuine)
    unlike = {row.pk for row, odd in zip(genuine, quality.unlike_the_others(outlines), strict=True) if odd}
    for row in rows:
        findings = {
            **dict.fromkeys(row.origin__own_flags.splitlines(), True),
            "Name: its file is named as a forgery, but it is filed as genuine.": (
                row.genuine and named_as_forgery(row.file, row.layout)
            ),
            f"Rate: it was sampled at {row.rate_hz:.0f} Hz, not this subject’s usual {usual_rate:.0f} Hz.": (
                abs(row.rate_hz / usual_rate - 1) > _RATE_TOLERANCE
            ),
            _COPIED_ELSEWHERE: row.copied_elsewhere,
            "Copy: the same signature is filed twice under this subject.": row.copied_here,
            f"Unusual: it is unlike this subject’s other {others}, in shape or pace.": row.pk in unlike,
        }
        kept = row.origin__kept_flags.split()
        yield "\n".join(
            text for text, found in findings.items() if found and text.partition(":")[0] not in kept
        )
