"""The record of what an analysis took as input, and what it left out."""

import pandas as pd

from sigstudy.pen.dataset import Dataset
from sigstudy.runs.jobs import Superseded
from sigstudy.runs.models import Run
from sigstudy.runs.storage import INPUTS, load_table, save_table
from sigstudy.studies.locking import lock_study
from sigstudy.studies.signatures import load_signatures

WITHDRAWN = "consent withdrawn"


def record_inputs(run: Run, table: pd.DataFrame) -> None:
    """Inside `saving(job)`, with the table of `study_dataset`. The job starts over if that is stale."""
    if lock_study(run.study_id).revision != run.study.revision:
        raise Superseded
    run.revision, run.synthetic = run.study.revision, bool(table.synthetic.any())
    run.last_signature = max(table.id, default=0)
    run.save(update_fields=["revision", "synthetic", "last_signature"])
    run.subjects.set(table.subject_id.unique().tolist())
    # Those who have withdrawn leave a count, and nothing else.
    run.inputs = {"left_out": {WITHDRAWN: run.study.signatures.count() - len(table)}}
    amend_inputs(run, table)


def amend_inputs(run: Run, table: pd.DataFrame) -> None:
    """Replaces the record, once a later stage has found more reasons to leave a signature out."""
    save_table(run, INPUTS, table)
    used = table.loc[table.left_out == "", ["subject_id", "session_id"]]
    # Without the user's own words, which may identify someone.
    reasons = table.left_out[table.left_out != ""].map(lambda reason: reason.partition(":")[0])
    left_out = reasons.value_counts().to_dict() | {WITHDRAWN: run.inputs["left_out"].get(WITHDRAWN)}
    run.inputs = {
        "subjects": used.subject_id.nunique(),
        "sessions": used.session_id.nunique(),
        "signatures": len(used),
        "left_out": {reason: int(count) for reason, count in left_out.items() if count},
    }
    run.save(update_fields=["inputs"])


def recorded_dataset(run: Run) -> Dataset:
    """The study as it was when the run took its inputs."""
    return Dataset(load_table(run, INPUTS), load_signatures)
