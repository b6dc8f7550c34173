"""Score subjects, building on their stored scores and alignments."""

import json

from sigstudy.pen import Signature
from sigstudy.runs.jobs import RunError, saving
from sigstudy.runs.models import Job
from sigstudy.runs.storage import save_table
from sigstudy.studies.models import Ink, Study
from verification import methods
from verification.methods import Design, Record, Scores
from verification.methods.catalogue import VERSION
from verification.methods.protocols import Task
from verification.methods.tables import not_enrolled_table
from verification.models import Alignments
from verification.results import NOT_ENROLLED, Evaluation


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
    reasons = Evaluation(job.run).not_enrolled | {job.items[0][0]: f"could not be scored ({error})"}
    save_table(job.run, NOT_ENROLLED, not_enrolled_table(reasons))


def to_item(task: Task) -> list[str]:
    """The details stay text until their job runs, since all of a stage's items are read when it starts."""
    return [task.subject, json.dumps([task.genuine, task.skilled, task.random])]


def _from_item(item: list[str], design: Design) -> Task:
    subject, (genuine, skilled, random) = item[0], json.loads(item[1])
    return Task(subject, design, tuple(map(Record._make, genuine)), tuple(skilled), tuple(random))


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
