"""What withdrawal and erasure do to analyses."""

from sigstudy.extensions import RUN_KINDS
from sigstudy.runs.artifacts import INPUTS, load_frame
from sigstudy.runs.lifecycle import end_run
from sigstudy.runs.models import Run
from sigstudy.studies.models import Study, Subject


def stop_analyses(study: Study, reason: str) -> None:
    for run in study.runs.filter(state=Run.State.ACTIVE):
        if RUN_KINDS[run.kind].is_analysis:
            end_run(run, Run.State.CANCELLED, reason)


def erase_from_runs(subject: Subject, signature_ids: set[int]) -> int:
    """Strips each analysis that the subject took part in down to its summary, and counts them.

    Signatures count too, since they may have been filed under another subject at the time.
    """
    affected = 0
    for run in subject.study.runs.filter(artifacts__name=INPUTS):
        inputs = load_frame(run, INPUTS, ["id", "subject_id"])
        if subject.pk in set(inputs["subject_id"]) or not signature_ids.isdisjoint(inputs["id"]):
            run.artifacts.all().delete()
            run.jobs.all().delete()
            run.erased = True
            run.save(update_fields=["erased"])
            affected += 1
    return affected
