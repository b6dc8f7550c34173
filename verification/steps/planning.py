"""Decide who is tested against what, and queue the work that no earlier run has done."""

from collections import Counter
from dataclasses import asdict

import pandas as pd

from sigstudy.cores import in_batches
from sigstudy.runs.inputs import record_inputs
from sigstudy.runs.jobs import RunError, saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from sigstudy.runs.rules import OWN_INPUTS
from sigstudy.runs.storage import INPUTS, save_table
from sigstudy.runs.variables import record_variables
from sigstudy.studies.dataset import study_dataset
from verification.lists import LIST, as_table, find_list, plan_in_study
from verification.methods.catalogue import BUILT_IN, LISTED
from verification.methods.planning import leaving_out_other_tasks, plan_for
from verification.methods.protocols import Plan, Task
from verification.methods.tables import not_enrolled_table
from verification.results import NOT_ENROLLED
from verification.runs import as_choices, design_of
from verification.steps.scoring import give_up_subject, score_subjects, to_item
from verification.steps.summarising import add_summary_stages
from verification.steps.updating import plan_updates

_SUBJECTS_PER_JOB = 4


def plan_evaluation(job: Job) -> None:
    run = job.run
    if run.tables.filter(name=INPUTS).exists():  # it came with uploaded scores
        with saving(job):
            add_summary_stages(run)
        return
    # Uploaded scores are of the data as it was, so a repeat goes without them.
    uploaded = run.settings.pop("uploaded", {})
    if run.settings.pop(OWN_INPUTS, False):
        run.title = f"Verification, without the uploaded scores: {design_of(run).description}"[:200]
    matchers = [name for name in run.settings["matchers"] if name not in uploaded]
    dataset = study_dataset(run.study)
    planned, inputs, listed = _plan(run, dataset.table)
    run.settings |= as_choices(matchers, planned.design)
    with saving(job):
        record_inputs(run, inputs)
        record_variables(run, dataset.variables.values())
        run.save(update_fields=["settings", "title"])
        save_table(run, NOT_ENROLLED, not_enrolled_table(planned.not_enrolled))
        if listed is not None:
            save_table(run, LIST, listed)
        items = map(to_item, _reuse_scores(run, {task.key: task for task in planned.tasks}))
        batches = in_batches(items, _SUBJECTS_PER_JOB)
        add_stage(run, score_subjects, "Scoring subjects", batches, give_up=give_up_subject)
        if planned.design.ageing:
            add_stage(run, plan_updates, "Updating templates")
        else:
            add_summary_stages(run)


def _plan(run: Run, table: pd.DataFrame) -> tuple[Plan, pd.DataFrame, pd.DataFrame | None]:
    """With the record of its inputs, and its list if it has one."""
    try:
        if run.settings.get("protocol") == LISTED:
            listed = find_list(run)
            return *plan_in_study(table, listed, design_of(run)), as_table(listed)
        planned = plan_for(
            table, **asdict(design_of(run)) if "protocol" in run.settings else {"seed": run.seed}
        )
    except ValueError as error:
        raise RunError(str(error)) from error
    return planned, leaving_out_other_tasks(table, planned.design.task), None


def _reuse_scores(run: Run, tasks: dict[str, Task]) -> list[Task]:
    """Gives the run the stored scores of its tasks, and returns the tasks that still lack some."""
    matchers = run.settings["matchers"]
    stored = run.study.score_sets.filter(matcher__in=set(matchers) & BUILT_IN.keys()).values_list(
        "pk", "task_key"
    )
    reusable = {pk: key for pk, key in stored if key in tasks}
    run.score_sets.add(*reusable)
    found = Counter(reusable.values())
    return [task for key, task in tasks.items() if found[key] < len(matchers)]
