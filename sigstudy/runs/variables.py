"""The variables among a run's inputs. Reading them needs no pandas."""

from collections.abc import Iterable

from sigstudy.pen.variables import Kind, Variable
from sigstudy.runs.models import Run
from sigstudy.runs.storage import load_columns, save_table

VARIABLES = "variables"  # the table that lists them


def record_variables(run: Run, variables: Iterable[Variable]) -> None:
    import pandas as pd

    save_table(run, VARIABLES, pd.DataFrame(variables, columns=Variable._fields))


def variables_of_run(run: Run) -> dict[str, Variable]:
    if not run.tables.filter(name=VARIABLES).exists():
        return {}
    columns = dict(load_columns(run, VARIABLES))
    rows = zip(*(columns[field] for field in Variable._fields), strict=True)
    return {name: Variable(name, label, Kind(kind), of) for name, label, kind, of in rows}
