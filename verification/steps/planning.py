"""Decide who is tested against what, and queue the work that no earlier run has done."""

from collections import Counter
from dataclasses import asdict

from sigstudy.cores import in_batches
from sigstudy.runs.inputs import record_inputs
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from sigstudy.runs.storage import save_table
from sigstudy.studies.dataset import study_dataset
from verification.methods.evaluation import leaving_out_other_tasks, plan_for
from verification.methods.protocols import Task
from verification.methods.tables import not_enrolled_table
from verification.results import NOT_ENROLLED
from verification.runs import as_choices, design_of
from verification.steps.scoring import give_up_subject, score_subjects, to_item
from verification.steps.summarising import finish, summarise_matcher

_SUBJECTS_PER_JOB = 4


def plan_evaluation(job: Job) -> None:
    run, dataset = job.run, study_dataset(job.run.study)
    chosen = asdict(design_of(run)) if "protocol" in run.settings else {"seed": run.seed}
    planned, matchers = plan_for(dataset.table, **chosen), run.settings["matchers"]
    run.settings |= as_choices(matchers, planned.design)
    with saving(job):
        record_inputs(run, leaving_out_other_tasks(dataset.table, planned.design.task))
        run.save(update_fields=["settings"])
        save_table(run, NOT_ENROLLED, not_enrolled_table(planned.not_enrolled))
        items = map(to_item, _reuse_scores(run, {task.key: task for task in planned.tasks}))
        add_stage(
            run,
            score_subjects,
            "Scoring subjects",
            in_batches(items, _SUBJECTS_PER_JOB),
            give_up=give_up_subject,
        )
        add_stage(run, summarise_matcher, "Working out error rates", [[matcher] for matcher in matchers])
        add_stage(run, finish, "Drawing figures")


def _reuse_scores(run: Run, tasks: dict[str, Task]) -> list[Task]:
    """Gives the run the stored scores of its tasks, and returns the tasks that still lack some."""
    matchers = run.settings["matchers"]
    stored = run.study.score_sets.filter(matcher__in=matchers).values_list("pk", "task_key")
    reusable = {pk: key for pk, key in stored if key in tasks}
    run.score_sets.add(*reusable)
    found = Counter(reusable.values())
    return [task for key, task in tasks.items() if found[key] < len(matchers)]
