"""Decide who is tested against what, and queue the work that no earlier run has done."""

import math
from collections import Counter
from dataclasses import replace

import pandas as pd

from sigstudy.pen.walking import natural_order
from sigstudy.runs.artifacts import save_json
from sigstudy.runs.inputs import record_inputs, study_signatures
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from verification.methods import Record, default_design, plan
from verification.methods.protocols import Task
from verification.results import Evaluation, settings_for
from verification.steps.scoring import give_up_subject, score_subjects, to_item
from verification.steps.summarising import finish, summarise_matcher

_SUBJECTS_PER_JOB = 4
_RECORD = ["id", "subject", "genuine", "session_order", "number", "elapsed_days"]  # the columns of its fields


def plan_evaluation(job: Job) -> None:
    run, evaluation = job.run, Evaluation(job.run)
    table = study_signatures(run.study)
    used = table.loc[table["left_out"] == "", [*_RECORD, "subject_id", "session_id", "session"]]
    records = _records(used)
    design = (
        evaluation.design if "protocol" in run.settings else replace(default_design(records), seed=run.seed)
    )
    planned = plan(records, design)
    tasks = {task.key: task for task in planned.tasks}
    with saving(job):
        run.settings = settings_for(evaluation.matchers, design)
        run.save(update_fields=["settings"])
        record_inputs(run, table)
        save_json(run, "subject ids", dict(zip(used["subject"], used["subject_id"], strict=True)))
        save_json(run, "not planned", planned.not_enrolled)
        items = [to_item(task) for task in _reuse_scores(run, tasks)]
        batches = [items[at : at + _SUBJECTS_PER_JOB] for at in range(0, len(items), _SUBJECTS_PER_JOB)]
        add_stage(run, score_subjects, "Scoring subjects", batches, give_up=give_up_subject)
        add_stage(run, summarise_matcher, "Working out error rates", [[m] for m in evaluation.matchers])
        add_stage(run, finish, "Drawing figures")


def _reuse_scores(run: Run, tasks: dict[str, Task]) -> list[Task]:
    """Gives the run the stored scores of its tasks, and returns the tasks that still lack some."""
    matchers = run.settings["matchers"]
    stored = run.study.score_sets.filter(matcher__in=matchers).values_list("pk", "task_key")
    reusable = {pk: key for pk, key in stored if key in tasks}
    run.score_sets.add(*reusable)
    found = Counter(reusable.values())
    return [task for key, task in tasks.items() if found[key] < len(matchers)]


def _records(signatures: pd.DataFrame) -> list[Record]:
    rows = signatures[_RECORD].assign(session_order=_session_places(signatures))
    return [
        Record._make([*row, None if math.isnan(day) else day])
        for *row, day in rows.itertuples(index=False, name=None)
    ]


def _session_places(signatures: pd.DataFrame) -> pd.Series:
    """Each session's place in the study's schedule, so that a missed visit does not shift the later ones.

    Where labels are no schedule (each subject has their own, or another order), the subject's own count.
    """
    own_count = signatures["session_order"]
    visits = signatures[signatures["genuine"]].drop_duplicates("session_id")
    usual = visits.groupby("session")["session_order"].median()
    schedule = sorted(usual.index, key=lambda label: (usual[label], natural_order(label)))
    places = {label: place for place, label in enumerate(schedule)}
    out_of_order = (visits["session"].map(places).groupby(visits["subject"]).diff() < 0).any()
    if visits.empty or out_of_order or len(schedule) > 2 * (visits["session_order"].max() + 1):
        return own_count
    return signatures["session"].map(places).fillna(own_count).astype(int)
