"""A study as the dataset that analyses take."""

import sys

import pandas as pd

from sigstudy.pen.dataset import Dataset, make_table
from sigstudy.studies.models import Session, Study
from sigstudy.studies.roster import roster_of
from sigstudy.studies.signatures import load_signatures


def study_dataset(study: Study) -> Dataset:
    """Its table also has `subject_id` and `session_id`.

    Subjects who have withdrawn are not in it, and neither are variables that hold dates or text.
    """
    subjects = study.consenting_subjects
    found = Session.objects.filter(subject__in=subjects).values_list(
        "pk", "subject", "subject__code", "label"
    )
    sessions = pd.DataFrame(found, columns=["session_id", "subject_id", "subject", "session"])
    names = {pk: (code, label) for pk, _, code, label in found}
    rows = study.signatures.values_list(
        "pk",
        "file",
        "session",
        "task",
        "genuine",
        "number",
        "digest",
        "rate_hz",
        "unit",
        "synthetic",
        "excluded_reason",
    )
    recorded = (
        (
            pk,
            file,
            *names[session],
            sys.intern(task),
            *rest,
            sys.intern(unit),
            synthetic,
            reason and f"excluded: {reason}",
        )
        for pk, file, session, task, *rest, unit, synthetic, reason in rows.iterator()
        if session in names
    )
    roster = roster_of(study, subjects)
    roster.variables = {name: each for name, each in roster.variables.items() if each.kind.analysable}
    table = make_table(recorded, roster)
    ids = sessions.astype({"session_id": int, "subject_id": int, "subject": str, "session": str})
    return Dataset(
        table.merge(ids, "left", ["subject", "session"]), load_signatures, variables=roster.variables
    )
