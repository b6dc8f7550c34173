"""The workers' part, a job at a time. The model learns how far an upload has come, but not what that did."""

from sigstudy.runs.jobs import run_next_job
from sigstudy.runs.models import Job
from sigstudy.studies.models import StoredSignature, Subject
from sigstudy.uploads.commit import steps as committing
from sigstudy.uploads.models import StagedFile
from sigstudy.uploads.preview import steps as previewing
from sigstudy.uploads.undo import steps as undoing
from tests.any_order.direct import read

# The steps that the model follows, each with the way to name its items.
_FOLLOWED = {
    previewing.review: None,
    committing.add_subjects: None,
    committing.add_signatures: (StagedFile, "name"),
    committing.finish_adding: None,
    undoing.plan_removal: None,
    undoing.remove_signatures: (StoredSignature, "digest"),
    undoing.retract_facts: (Subject, "code"),
    undoing.finish_undoing: None,
}
_STEPS = {f"{step.__module__}.{step.__name__}": step for step in _FOLLOWED}


def next_job():
    return Job.objects.filter(state=Job.State.QUEUED).order_by("priority", "run", "pk").first()


def work(lab, jobs):
    for _ in range(jobs):
        if job := next_job():
            _do(lab, job)


def work_on_uploads(lab):
    """Analyses are left waiting."""
    _work_while(lab, lambda job: not job.run.is_analysis)


def drain(lab):
    _work_while(lab, lambda job: True)


def _work_while(lab, wanted):
    for _ in range(1000):
        if not ((job := next_job()) and wanted(job)):
            return
        _do(lab, job)
    raise AssertionError(f"The work never ends: {job}")


def _do(lab, job):
    step, names = _STEPS.get(job.step), {}
    if naming := _FOLLOWED.get(step):
        names = dict(naming[0].objects.filter(pk__in=job.items).values_list("pk", naming[1]))
    settings = job.run.settings
    assert run_next_job("worker")
    # A job that fails is queued again, whole or item by item.
    if step and not Job.objects.filter(pk=job.pk).exists():
        again = Job.objects.filter(run=job.run_id, step=job.step).values_list("items", flat=True)
        done = [name for pk, name in names.items() if [pk] not in again]
        batch = next(each for each in lab.model.batches if each.pk == settings["upload"])
        _follow(lab.model, batch, step, done)
        lab.model.prune()


def _follow(model, batch, step, names):
    match step:
        case previewing.review:
            batch.state = "preview"
        case committing.add_subjects:
            model.begin(batch)
        case committing.add_signatures:
            for file in [each for each in batch.files if each.name in names]:
                model.add(batch, file)
        case committing.finish_adding:
            model.finish(batch)
        case undoing.plan_removal:
            model.forget_duplicates(batch)
        case undoing.remove_signatures:
            for each in [each for each in model.recordings if each.batch is batch]:
                if read(each.file.data, each.file.name).digest in names:
                    model.take_out(each)
        case undoing.retract_facts:
            model.take_back(batch, [model.person(code) for code in names])
        case undoing.finish_undoing:
            model.take_back(batch)
            batch.state = "undone"
