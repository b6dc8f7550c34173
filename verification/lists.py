"""A list of comparisons in a study. Its run keeps it as ids, and its settings hold only a digest."""

import hashlib
from collections.abc import Sequence

import pandas as pd
from django.contrib.auth.models import User
from django.db import transaction

from sigstudy.pen.tasks import OTHER_TASK
from sigstudy.runs.models import Run
from sigstudy.runs.rules import request_run
from sigstudy.runs.storage import load_columns, save_table
from sigstudy.studies.models import Study
from verification.methods.comparison_lists import plan_listed
from verification.methods.list_files import Comparison
from verification.methods.protocols import Design, Plan
from verification.runs import EVALUATION, as_choices

LIST = "comparison_list"
NOT_LISTED = "not in the list"


def plan_in_study(
    table: pd.DataFrame, listed: Sequence[Comparison], design: Design
) -> tuple[Plan, pd.DataFrame]:
    """With the record of its inputs. Raises ValueError."""
    used = table.id.isin({id for each in listed for id in (*each.references, each.questioned)})
    why = table.left_out.mask((table.left_out == "") & (table.task != design.task), OTHER_TASK)
    if len(barred := table[used & (why != "")]):
        first, reason = barred.iloc[0], why[barred.index[0]].partition(":")[0]
        line = next(each.line for each in listed if first.id in (*each.references, each.questioned))
        raise ValueError(f"Line {line} of the list names {first.file}, which is left out ({reason}).")
    inputs = table.assign(left_out=table.left_out.mask(~used & (table.left_out == ""), NOT_LISTED))
    return plan_listed(table, listed, design, named=True), inputs


@transaction.atomic
def request_listed(
    study: Study, matchers: Sequence[str], design: Design, listed: list[Comparison], user: User
) -> Run:
    choices = as_choices(matchers, design) | {"list": hashlib.sha256(repr(listed).encode()).hexdigest()[:16]}
    run = request_run(
        study, EVALUATION, choices, user, seed=design.seed, title=f"Verification: {design.description}"
    )
    if not run.tables.filter(name=LIST).exists():
        save_table(run, LIST, as_table(listed))
    return run


def as_table(listed: Sequence[Comparison]) -> pd.DataFrame:
    return pd.DataFrame(listed, columns=Comparison._fields)


def find_list(run: Run) -> list[Comparison]:
    """A repeat takes it from the run that it repeats. Raises ValueError."""
    holders = run.study.runs.filter(
        kind=EVALUATION, settings__list=run.settings.get("list", ""), tables__name=LIST
    )
    if (holder := holders.defer("summary").last()) is None:
        raise ValueError("Its list of comparisons is no longer stored. Start a new evaluation with it.")
    rows = zip(*dict(load_columns(holder, LIST)).values(), strict=True)
    return [Comparison(line, tuple(references), id, genuine) for line, references, id, genuine in rows]
