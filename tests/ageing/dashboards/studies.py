"""Running the ageing analysis of a stored study, and reading its results."""

from ageing.runs import ANALYSIS, CUTOFF_CHECK
from sigstudy.runs.models import Run
from sigstudy.runs.rules import default_run
from tests.factories import run_jobs


def analysed(study):
    """Finishes the queued ageing runs, without the time that verification takes, and returns the default."""
    study.runs.exclude(kind__in=[ANALYSIS, CUTOFF_CHECK]).delete()
    run_jobs()
    assert not study.runs.exclude(state=Run.State.DONE).values_list("error")
    return default_run(study, ANALYSIS)


def findings(run, question):
    return {found["key"]: found["direction"] for found in run.summary["questions"][question]["findings"]}
