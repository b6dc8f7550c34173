"""The record of what an analysis took as input, and what it left out."""

import pandas as pd

from sigstudy.pen.dataset import Dataset
from sigstudy.pen.tasks import SIGNATURE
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
    run.inputs = count_inputs(table, run.inputs["left_out"].get(WITHDRAWN, 0))
    run.save(update_fields=["inputs"])


def count_inputs(table: pd.DataFrame, withdrawn: int = 0) -> dict[str, object]:
    used = table.loc[table.left_out == "", ["subject", "session"]]
    # Without the user's own words, which may identify someone.
    reasons = table.left_out[table.left_out != ""].map(lambda reason: reason.partition(":")[0])
    left_out = reasons.value_counts().to_dict() | {WITHDRAWN: withdrawn}
    return ({"noun": "recording"} if (table.task != SIGNATURE).any() else {}) | {
        "subjects": used.subject.nunique(),
        "sessions": len(used.drop_duplicates()),
        "signatures": len(used),
        "left_out": {reason: int(count) for reason, count in left_out.items() if count},
    }


def recorded_dataset(run: Run) -> Dataset:
    """The study as it was when the run took its inputs."""
    return Dataset(load_table(run, INPUTS), load_signatures)
