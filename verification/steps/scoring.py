"""Score subjects, building on their stored scores and alignments."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sigstudy.pen import Signature
from sigstudy.runs.jobs import RunError, saving
from sigstudy.runs.models import Job, Run
from sigstudy.runs.storage import save_table
from sigstudy.studies.models import Ink, Study
from verification import methods
from verification.methods import Design, Pairs, Record, Scores
from verification.methods.catalogue import BUILT_IN, VERSION
from verification.methods.installed import all_matchers
from verification.methods.own_matchers import MatcherError
from verification.methods.protocols import Listed, Task, Template
from verification.methods.tables import not_enrolled_table
from verification.models import Alignments, key_within
from verification.results import NOT_ENROLLED, Evaluation


def score_subjects(job: Job) -> None:
    study, evaluation = job.run.study, Evaluation(job.run)
    tasks = [_from_item(item, evaluation.design) for item in job.items]
    with failing_clearly(evaluation.matchers):
        results = [(task, *_score(study, task, evaluation.matchers)) for task in tasks]
    with saving(job):
        for task, scores, pairs in results:
            for matcher, own in scores.items():
                # Nothing tells when someone else's code has changed, so its scores serve this run alone.
                shared = (
                    (task.key, _basis(task.design))
                    if matcher in BUILT_IN
                    else (key_within(task.key, job.run_id), "")
                )
                store_scores(job.run, task.subject, matcher, own, *shared)
            store_pairs(study, task.subject, pairs)


@contextmanager
def failing_clearly(matchers: list[str]) -> Iterator[None]:
    if lacking := [name for name in matchers if name not in all_matchers()]:
        raise RunError(f"The matcher {lacking[0]} is not installed where this worker runs.")
    try:
        yield
    except MatcherError as error:
        raise RunError(str(error).partition(" If it is only slow")[0]) from error


def store_scores(run: Run, subject: str, matcher: str, scores: Scores, key: str, basis: str = "") -> None:
    for cause in scores.notes.get("causes", []):
        del cause[1:]  # an exception's message may quote the ink, which not every analyst may see
    described = {"subject": subject, "basis": basis, "data": scores.to_bytes()}
    run.study.score_sets.get_or_create(defaults=described, task_key=key, matcher=matcher)[0].runs.add(run)


def store_pairs(study: Study, code: str, pairs: Pairs) -> None:
    if pairs.added and (subject := study.subjects.filter(code=code).first()):
        Alignments(subject=subject, pairs=pairs.to_bytes()).save()


def loader_of(ids: set[int]) -> Callable[[int], Signature]:
    points = dict(Ink.objects.filter(pk__in=ids).values_list("pk", "points"))
    if len(points) < len(ids):
        raise RunError("A signature was removed while this was running.")
    return lambda pk: Signature.from_bytes(points[pk])


def give_up_subject(job: Job, error: str) -> None:
    reasons = Evaluation(job.run).not_enrolled | {job.items[0][0]: f"could not be scored ({error})"}
    save_table(job.run, NOT_ENROLLED, not_enrolled_table(reasons))


def to_item(task: Task) -> list[str]:
    """The details stay text until their job runs, since all of a stage's items are read when it starts."""
    return [task.subject, json.dumps([task.genuine, task.skilled, task.random, task.listed])]


def _from_item(item: list[str], design: Design) -> Task:
    subject, (genuine, skilled, random, listed) = item[0], json.loads(item[1])
    records, trials = tuple(map(Record._make, genuine)), tuple(map(_trial, listed))
    return Task(subject, design, records, tuple(skilled), tuple(random), trials)


def _trial(stored: list[Any]) -> Listed:
    (subject, references, *rest), *tested = stored
    return Listed(Template(subject, tuple(references), *rest), *map(tuple, tested))


def _score(study: Study, task: Task, matchers: list[str]) -> tuple[dict[str, Scores], Pairs]:
    pairs = Alignments.pairs_of(study.pk, task.subject)
    earlier = study.score_sets.filter(subject=task.subject, basis=_basis(task.design)).order_by("pk")
    known = {m: found.load() for m in matchers if (found := earlier.filter(matcher=m).last())}
    return methods.score_task(task, loader_of(task.ids), matchers, pairs, known), pairs


def _basis(design: Design) -> str:
    return " ".join(map(str, [VERSION, *design.options.values()]))
