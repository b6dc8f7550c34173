"""From a dataset's table to the plan of an evaluation."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sigstudy.pen.errors import first_few
from sigstudy.pen.tasks import OTHER_TASK, SIGNATURE
from sigstudy.pen.walking import natural_order
from verification.methods.catalogue import CHOSEN_SESSIONS
from verification.methods.protocols import Plan, Record, default_design, plan


def plan_for(table: pd.DataFrame, **chosen: Any) -> Plan:
    """A field of `Design` that is not chosen, or is None, follows from the data. Raises ValueError."""
    chosen = {name: value for name, value in chosen.items() if value is not None}
    table = table[table.task == chosen.get("task", SIGNATURE)]
    enrol, test = (_labels(chosen.pop(name, ()), table) for name in ("enrol", "test"))
    if enrol or test:
        chosen = {"protocol": CHOSEN_SESSIONS} | chosen | {"enrol": enrol, "test": test}
    records = _records(table, enrol, test)
    return plan(records, replace(default_design(records, chosen.get("protocol"), enrol, test), **chosen))


def leaving_out_other_tasks(table: pd.DataFrame, task: str) -> pd.DataFrame:
    """A dataset's table, as the record of what an evaluation of `task` took."""
    others = (table.task != task) & (table.left_out == "")
    return table.assign(left_out=table.left_out.mask(others, OTHER_TASK))


def _labels(given: Any, table: pd.DataFrame) -> tuple[str, ...]:
    labels = tuple(map(str, [given] if np.isscalar(given) else given))
    known = set(table.session[table.genuine]) | set(table.compared_as[table.genuine])
    if unknown := [label for label in labels if label not in known]:
        sessions = first_few(sorted(set(table.session[table.genuine]), key=natural_order))
        raise ValueError(f"No genuine signature is of a session “{unknown[0]}”. There are: {sessions}.")
    return labels


def _records(table: pd.DataFrame, enrol: tuple[str, ...], test: tuple[str, ...]) -> list[Record]:
    """A session counts by its place in the whole study, so that a missed visit does not shift later ones."""
    sessions = table.loc[table.genuine, ["subject", "session", "wave"]].drop_duplicates(
        ["subject", "session"]
    )
    # Someone who took the sessions in an order of their own fills the same places in that order.
    sessions["place"] = sessions.sort_values(["subject", "wave"]).wave.to_numpy()
    used = table[table.left_out == ""].merge(sessions.drop(columns="wave"), "left", ["subject", "session"])
    used = used.assign(
        place=used.place.where(used.genuine, used.session_order).astype(int),
        position=used.groupby(["subject", "session", "genuine"]).cumcount(),
        enrols=used.session.isin(enrol) | used.compared_as.isin(enrol),
        tests=used.session.isin(test) | used.compared_as.isin(test),
    )
    if test and not enrol:
        used["enrols"] = used.place == used.place.where(used.genuine).groupby(used.subject).transform("min")
    if enrol and not test:
        used["tests"] = ~used.enrols
    rows = used[["id", "subject", "genuine", "place", "position", "elapsed_days", "enrols", "tests"]]
    return [
        Record._make([*row, None if math.isnan(day) else day, enrols, tests])
        for *row, day, enrols, tests in rows.itertuples(False, None)
    ]
