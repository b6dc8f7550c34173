"""Reducing runs to their settings and their summary, which name nobody."""

from collections.abc import Sequence

from django.db.models import F
from django.dispatch import Signal

from sigstudy.runs.lifecycle import end_run
from sigstudy.runs.models import CachedPage, Job, ResultTable, Run
from sigstudy.studies.models import Study

runs_stripped = Signal()  # for results that apps keep outside a run's tables; the study is the sender


def strip(study: Study, runs: Sequence[Run], why: str) -> None:
    """Under the study's lock."""
    for run in runs:
        if run.state == Run.State.ACTIVE:
            end_run(run, Run.State.CANCELLED)
    for model in (ResultTable, CachedPage, Job, Run.subjects.through):
        model.objects.filter(run__in=runs).delete()
    Run.objects.filter(pk__in=[run.pk for run in runs]).update(stripped=why, error="")
    Study.objects.filter(pk=study.pk).update(strippings=F("strippings") + 1)
    runs_stripped.send(study)
