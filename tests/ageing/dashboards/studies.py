"""Running the ageing analysis of a stored study, and reading its results."""

import io

from ageing.dashboards.runs import ANALYSIS, CUTOFF_CHECK
from sigstudy.results.export import study_files, write_export
from sigstudy.runs.lifecycle import latest_default_run, latest_default_runs
from sigstudy.runs.models import Run
from tests.factories import run_jobs


def analysed(study):
    """Finishes the queued ageing runs, without the time that verification takes, and returns the default."""
    study.runs.exclude(kind__in=[ANALYSIS, CUTOFF_CHECK]).delete()
    run_jobs()
    assert not study.runs.exclude(state=Run.State.DONE).values_list("error")
    return latest_default_run(study, ANALYSIS)


def findings(run, question):
    return {found["key"]: found["direction"] for found in run.summary["questions"][question]["findings"]}


def export(study):
    files = {}

    class Kept(io.StringIO):
        def close(self):
            pass

    write_export(
        study,
        study_files(study, False),
        latest_default_runs(study),
        lambda name: files.setdefault(name, Kept()),
    )
    return {name: stream.getvalue() for name, stream in files.items()}
