"""Score the templates that grow by what they accepted, once all the subjects' scores give the threshold."""

from collections import defaultdict

from sigstudy.cores import in_batches
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job
from verification.methods.catalogue import fallback_threshold
from verification.methods.updating import score_updates, thresholds_for_updates
from verification.models import Alignments, ScoreSet, key_within
from verification.results import Evaluation
from verification.steps.scoring import failing_clearly, loader_of, store_pairs, store_scores
from verification.steps.summarising import add_summary_stages

_SUBJECTS_PER_JOB = 10


def plan_updates(job: Job) -> None:
    run, evaluation = job.run, Evaluation(job.run)
    thresholds = {
        name: thresholds_for_updates(evaluation.scores(name), fallback_threshold(name))
        for name in evaluation.matchers
    }
    with saving(job):
        stored = {
            (key, matcher): pk
            for pk, key, matcher in run.study.score_sets.values_list("pk", "task_key", "matcher")
        }
        work, reusable = defaultdict(list), []
        for pk, subject, matcher, key in run.score_sets.values_list("pk", "subject", "matcher", "task_key"):
            if (threshold := thresholds[matcher].get(subject)) is None:
                continue
            if found := stored.get((key_within(key, threshold), matcher)):
                reusable.append(found)
            else:
                work[subject].append([pk, threshold])
        run.score_sets.add(*reusable)
        add_stage(run, update_templates, "Updating templates", in_batches(work.items(), _SUBJECTS_PER_JOB))
        add_summary_stages(run)


def update_templates(job: Job) -> None:
    evaluation, results = Evaluation(job.run), []
    with failing_clearly(evaluation.matchers):
        for subject, wanted in job.items:
            sets = ScoreSet.objects.in_bulk(thresholds := dict(wanted))
            known = {each: each.load() for each in sets.values()}
            load, pairs = (
                loader_of(next(iter(known.values())).ids),
                Alignments.pairs_of(job.run.study_id, subject),
            )
            scores = {
                each: score_updates(
                    own, load, (each.matcher,) * 2, thresholds[each.pk], evaluation.design, pairs
                )
                for each, own in known.items()
            }
            results.append((subject, scores, thresholds, pairs))
    with saving(job):
        for subject, scores, thresholds, pairs in results:
            for each, own in scores.items():
                store_scores(
                    job.run, subject, each.matcher, own, key_within(each.task_key, thresholds[each.pk])
                )
            store_pairs(job.run.study, subject, pairs)
