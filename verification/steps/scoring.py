"""Score subjects, building on their stored scores and alignments."""

from typing import Any

from sigstudy.pen import Signature
from sigstudy.runs.artifacts import save_json
from sigstudy.runs.jobs import RunError, saving
from sigstudy.runs.models import Job
from sigstudy.studies.models import Ink, Study
from verification import methods
from verification.methods import Design, Scores
from verification.methods.catalogue import VERSION
from verification.methods.protocols import Task, Template, Trial
from verification.models import Alignments
from verification.results import Evaluation

FAILURES = "failed/"  # the start of the names of artifacts


def score_subjects(job: Job) -> None:
    study, evaluation = job.run.study, Evaluation(job.run)
    tasks = [_from_item(item, evaluation.design) for item in job.items]
    results = [(task, *_score(study, task, evaluation.matchers)) for task in tasks]
    with saving(job):
        for task, scores, pairs in results:
            for matcher, own in scores.items():
                described = {"subject": task.subject, "basis": _basis(task.design), "data": own.to_bytes()}
                stored, _ = study.score_sets.get_or_create(
                    defaults=described, task_key=task.key, matcher=matcher
                )
                stored.runs.add(job.run)
            if pairs and (subject := study.subjects.filter(code=task.subject).first()):
                Alignments(subject=subject, pairs=pairs).save()


def give_up_subject(job: Job, error: str) -> None:
    save_json(job.run, f"{FAILURES}{job.pk}", {job.items[0][0]: f"could not be scored ({error})"})


def to_item(task: Task) -> list[Any]:
    return [task.subject, task.trials, task.skilled, task.random]


def _from_item(item: list[Any], design: Design) -> Task:
    subject, trials, skilled, random = item
    restored = (
        Trial(Template(subject, tuple(references), *rest), tuple(genuine))
        for (_, references, *rest), genuine in trials
    )
    return Task(subject, design, tuple(restored), tuple(skilled), tuple(random))


def _score(study: Study, task: Task, matchers: list[str]) -> tuple[dict[str, Scores], bytes | None]:
    """Each matcher's scores, and the subject's alignments if there are new ones."""
    points = dict(Ink.objects.filter(pk__in=task.ids).values_list("pk", "points"))
    if len(points) < len(task.ids):
        raise RunError("A signature was removed while this was running.")
    pairs = Alignments.pairs_of(study.pk, task.subject)
    earlier = study.score_sets.filter(subject=task.subject, basis=_basis(task.design)).order_by("pk")
    known = {m: found.load() for m in matchers if (found := earlier.filter(matcher=m).last())}
    scores = methods.score_task(task, lambda pk: Signature.from_bytes(points[pk]), matchers, pairs, known)
    return scores, pairs.to_bytes() if pairs.added else None


def _basis(design: Design) -> str:
    return f"{VERSION} {design.xy_only} {design.fixed_frame}"
