"""The record of what an analysis took as input, and what it left out."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from sigstudy.runs.artifacts import INPUTS, load_frame, save_frame
from sigstudy.runs.models import Run
from sigstudy.studies.models import Session, Study
from sigstudy.studies.timeline import visits

_SIGNATURE_COLUMNS = {
    **{"id": "i8", "session_id": "i8", "file": "O", "genuine": "?", "number": "i8"},
    **{"digest": "O", "rate_hz": "f8", "unit": "O", "excluded_reason": "O"},
}
_SESSION_COLUMNS = [
    *("session_id", "session", "session_order", "date", "elapsed_days", "age", "device"),
    *("subject_id", "subject", "sex", "hand", "withdrawn"),
]


def study_signatures(study: Study) -> pd.DataFrame:
    """A row for each signature, with its session and subject, by subject, session and order of signing.

    `left_out` is empty for those that analyses may use, and otherwise says why not.
    """
    rows = study.signatures.values_list(*_SIGNATURE_COLUMNS).iterator()
    table = pd.DataFrame(np.fromiter(rows, list(_SIGNATURE_COLUMNS.items())))
    sessions = pd.DataFrame(_session_rows(study), columns=_SESSION_COLUMNS)
    table = table.merge(sessions.astype({"elapsed_days": float, "age": float}), on="session_id")
    table["left_out"] = [
        "consent withdrawn" if withdrawn else f"excluded: {reason}" if reason else ""
        for withdrawn, reason in zip(table.pop("withdrawn"), table.pop("excluded_reason"), strict=True)
    ]
    # Not by id, so that the order of upload cannot change a seeded result.
    return table.sort_values(["subject", "session_order", "number", "file", "digest"], ignore_index=True)


def record_inputs(run: Run, signatures: pd.DataFrame) -> None:
    """Stores `study_signatures`, in which an analysis may have filled in more of `left_out`."""
    amend_inputs(run, signatures)
    run.revision = run.study.revision  # as read when the job was claimed, before the signatures were
    run.save(update_fields=["revision"])


def amend_inputs(run: Run, signatures: pd.DataFrame) -> None:
    """Replaces the record, for reasons to leave a signature out that a later stage has found."""
    run.artifacts.filter(name=INPUTS).delete()
    save_frame(run, INPUTS, signatures)
    used = signatures.loc[signatures["left_out"] == "", ["subject_id", "session_id"]]
    reasons = signatures["left_out"][signatures["left_out"] != ""]
    run.inputs = {
        "subjects": used["subject_id"].nunique(),
        "sessions": used["session_id"].nunique(),
        "signatures": len(used),
        # Without the user's own words, which may identify someone.
        "left_out": {
            str(k): int(n) for k, n in reasons.map(lambda r: r.partition(":")[0]).value_counts().items()
        },
    }
    run.save(update_fields=["inputs"])


def load_inputs(run: Run, columns: Collection[str] = ()) -> pd.DataFrame:
    """The recorded rows, those left out included."""
    return load_frame(run, INPUTS, columns)


def _session_rows(study: Study) -> list[tuple[Any, ...]]:
    sessions = defaultdict(list)
    for session in Session.objects.filter(subject__study=study):
        sessions[session.subject_id].append(session)
    return [
        (
            *(visit.session.pk, visit.session.label, order, str(visit.session.date or "")),
            *(visit.elapsed_days, visit.age, visit.session.device),
            *(subject.pk, subject.code, subject.sex, subject.hand, subject.withdrawn_at is not None),
        )
        for subject in study.subjects.all()
        for order, visit in enumerate(visits(subject, sessions[subject.pk], study.start_date))
    ]
