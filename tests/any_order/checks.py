"""What must hold after every action, and once the workers have nothing left to do."""

from django.db import connection

from sigstudy.runs.models import Job, Run
from sigstudy.runs.rules import awaited_runs, default_runs
from sigstudy.uploads.models import StagedFile
from tests.any_order import direct
from tests.any_order.working import drain
from tests.factories import run_jobs

HALFWAY = ("importing", "undoing")


def check_study(lab):
    model = lab.model
    model.prune()
    assert dict(lab.study.uploads.values_list("pk", "state")) == {b.pk: b.state for b in model.batches}
    with direct.rolled_back():
        expected = direct.contents(direct.build(model))
    if any(batch.state in HALFWAY for batch in model.batches):
        del expected["flags"]  # they are worked out at the end
    _assert_equal(direct.contents(lab.study), expected)
    _check_runs(lab)


def check_results(lab):
    """Drains the work. An upload that was cancelled stays halfway, and the analyses are of that state."""
    drain(lab)
    _check_runs(lab)
    for run in awaited_runs(lab.study):
        assert run.pk in lab.cancelled, f"{run} is {run.state}, and nobody asked for that"
        lab.retry(run)
    drain(lab)
    check_study(lab)
    connection.check_constraints()
    assert not lab.study.runs.filter(state=Run.State.ACTIVE).exists()
    assert not Job.objects.exclude(state=Job.State.WAITING, run__state=Run.State.CANCELLED).exists()
    assert not StagedFile.objects.filter(upload__state__in=["done", "undone", "discarded"]).exists()

    lab.study.refresh_from_db()
    defaults = default_runs(lab.study)
    assert all(run.has_results and not run.outdated for run in defaults)
    if lab.model.recordings:
        assert len(defaults) == 2
        with direct.rolled_back():
            study = direct.build(lab.model)
            run_jobs()
            expected = direct.results(study)
        found = direct.results(lab.study)
        assert "drift.csv" in found and found.keys() == expected.keys()
        _assert_equal(found, expected)
    else:
        assert not any(run.inputs["signatures"] for run in defaults)


def _check_runs(lab):
    runs = lab.study.runs
    assert not list(runs.filter(state=Run.State.FAILED).values_list("title", "error"))
    assert not runs.filter(state=Run.State.ACTIVE).exclude(jobs__state=Job.State.QUEUED).exists()
    assert not Job.objects.filter(state=Job.State.RUNNING).exists()
    for upload in lab.study.uploads.filter(state__in=["reading", *HALFWAY]).select_related("run"):
        assert upload.run.state == Run.State.ACTIVE or upload.run_id in lab.cancelled


def _assert_equal(found, expected):
    for name in expected:
        assert found[name] == expected[name], f"{name} differs from that of the study built directly"
