"""The dataset that every analysis takes, whether it came from files or from a study."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sigstudy.pen.answers import ask_for_order
from sigstudy.pen.errors import ReadError
from sigstudy.pen.metadata.roster import Key, Roster
from sigstudy.pen.schedule import UNORDERED, Schedule, SessionTime
from sigstudy.pen.signature import Signature
from sigstudy.pen.variables import Kind, Variable

# The fields of each row that `make_table` takes.
RECORDED = {
    **{"id": "i8", "file": "O", "subject": "O", "session": "O", "task": "O"},
    **{"genuine": "?", "number": "i8"},
    **{"digest": "O", "rate_hz": "f8", "unit": "O", "synthetic": "?", "left_out": "O"},
}
_PLACES = ["subject", "session", "session_order", "compared_as", "wave"]
_FACTS = ["elapsed_days", "age", "sex", "hand", "device"]
_DTYPES = {Kind.NUMBER: "f8", Kind.DATE: "datetime64[s]"}


@dataclass(frozen=True, eq=False)
class Dataset:
    """`table` has a row for each recording, by subject, session and order of signing.

    | column | holds |
    | --- | --- |
    | id, file, subject, session, number | which recording it is; `number` is the order of signing |
    | task | what was asked for: "signature", or as the names say |
    | kind, genuine | "genuine" or "forgery"; the same as True or False |
    | session_order | the session's place among the subject's, from 0 |
    | compared_as, wave | the label under which subjects' sessions are compared, and its place from 0 |
    | elapsed_days, age | days since the subject's first session; years, as `ages_at` gives them |
    | sex, hand, device, rate_hz, unit, synthetic | as the tables and the file say |
    | left_out | why no analysis may use it; empty for the others |
    | each of `variables` | floats, texts or dates by its kind; where missing, NaN, "" or NaT |
    """

    table: pd.DataFrame
    signatures: Callable[[Iterable[int]], dict[int, Signature]] = field(repr=False)  # by id
    problems: list[ReadError] = field(default_factory=list)  # what was left out, and why
    variables: dict[str, Variable] = field(default_factory=dict)  # by name; each is a column of `table`


def make_table(recorded: Iterable[tuple[object, ...]], roster: Roster) -> pd.DataFrame:
    """`Dataset.table`, from rows with the fields of `RECORDED` and the roster of their sessions."""
    table = pd.DataFrame(np.fromiter(recorded, list(RECORDED.items())))
    table = table.astype({name: str for name, kind in RECORDED.items() if kind == "O"})
    schedule = roster.schedule()
    sessions = _places(schedule, roster.subjects)
    facts = [row for subject in roster.subjects for row in _facts(roster, schedule, subject)]
    table = table.merge(sessions.join(pd.DataFrame(facts, columns=_FACTS)), "left", ["subject", "session"])
    table = table.fillna({"session_order": -1, "wave": -1}).astype({"session_order": int, "wave": int})
    table = table.astype({"elapsed_days": float, "age": float})
    for name in ("compared_as", "sex", "hand", "device"):
        table[name] = table[name].fillna("").astype(str)
    table.insert(5, "kind", table.genuine.map({True: "genuine", False: "forgery"}).astype(str))
    table.loc[table.subject.isin(list(schedule.unsettled())) & (table.left_out == ""), "left_out"] = UNORDERED
    # Not by id, so that the order in which files arrived can't change a seeded result.
    table = table.sort_values(["subject", "session_order", "number", "file", "digest"], ignore_index=True)
    return _with_variables(table.drop(columns="digest"), roster)


def _with_variables(table: pd.DataFrame, roster: Roster) -> pd.DataFrame:
    places: dict[tuple[str, str], int] = {}
    rows = [places.setdefault(place, len(places)) for place in zip(table.subject, table.session, strict=True)]
    texts = [roster.texts(*place) for place in places] if roster.variables else []
    columns = {}
    for name, variable in roster.variables.items():
        values = [variable.kind.read(own.get(name)) for own in texts]
        if variable.kind in _DTYPES:
            column = pd.Series(np.array(values, _DTYPES[variable.kind]))
        else:
            column = pd.Series([value or "" for value in values], dtype=str)
        columns[name] = column.take(rows).reset_index(drop=True)
    return pd.concat([table, pd.DataFrame(columns)], axis=1) if columns else table


def with_schedule(table: pd.DataFrame) -> pd.DataFrame:
    """Gives a table made by hand, with `subject`, `session` and `elapsed_days`, a dataset's order."""
    sessions = table[["subject", "session", "elapsed_days"]].drop_duplicates(["subject", "session"])
    schedule = Schedule(
        SessionTime(subject, label, offset_days=None if pd.isna(day) else day)
        for subject, label, day in sessions.itertuples(index=False)
    )
    if unsettled := schedule.unsettled():
        raise ValueError(ask_for_order(next(iter(unsettled.values()))))
    return table.merge(_places(schedule, sessions.subject.unique()), "left", ["subject", "session"])


def _places(schedule: Schedule, subjects: Iterable[str]) -> pd.DataFrame:
    rows = [
        (subject, visit.label, order, *reversed(schedule.waves.get((subject, visit.label), (-1, ""))))
        for subject in subjects
        for order, visit in enumerate(schedule.visits(subject))
    ]
    return pd.DataFrame(rows, columns=_PLACES).astype(
        dict(zip(_PLACES, [str, str, int, str, int], strict=True))
    )


def _facts(roster: Roster, schedule: Schedule, subject: str) -> Iterable[tuple[object, ...]]:
    visits = schedule.visits(subject)
    own = [roster.get(Key(subject), name) for name in ("sex", "hand")]
    for visit, age in zip(visits, roster.ages(subject, visits), strict=True):
        yield visit.elapsed_days, age, *own, roster.get(Key(subject, visit.label), "device")


def require_dataset(given: object) -> None:
    if not isinstance(given, Dataset):
        raise TypeError(f"This takes what sigstudy.pen.load returns, not a {type(given).__name__}.")
