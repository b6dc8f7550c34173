"""Who took part, group by group, and who was left out and why."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from ageing.methods.statistics.choices import MOST_LEVELS
from ageing.methods.statistics.covariates import complete_over_time, is_number, time_of
from ageing.methods.statistics.drift import returning
from sigstudy.pen.walking import natural_order

ALL = "all"
_PARTICIPANTS = ["variable", "group", "characteristic", "level", "n", "share"]
_PARTICIPANTS += ["mean", "sd", "median", "lowest", "highest"]
_FLOW = ["part", "step", "left_out", "subjects", "recordings"]


def participants(
    visits: pd.DataFrame, groupings: Mapping[str, pd.Series], variables: Sequence[str]
) -> pd.DataFrame:
    """Of everyone, and of each group of each of `groupings`, which give the group by subject.

    A characteristic that can change is taken at its first value.
    """
    names = list(dict.fromkeys(["age", "sex", "hand", *variables, "device", "rate_hz"]))
    by_subject = visits[names].replace("", None).groupby(visits.subject)
    counted = visits.groupby("subject").agg(
        sessions=("signatures", "size"), recordings=("signatures", "sum"), years_followed=("years", "max")
    )
    facts = by_subject.first().join(counted).dropna(axis="columns", how="all")
    if (counted.sessions == 1).all():
        facts = facts.drop(columns=["sessions", "years_followed"], errors="ignore")
    groups = [("", ALL, facts)] + [
        (name, level, facts.loc[of_subject.index[of_subject == level]])
        for name, of_subject in groupings.items()
        for level in sorted(of_subject.unique(), key=natural_order)
    ]
    rows = [
        {"variable": name, "group": level} | row
        for name, level, members in groups
        for row in _described(members, facts)
        if len(facts)
    ]
    return pd.DataFrame(rows, columns=_PARTICIPANTS)


def _described(members: pd.DataFrame, everyone: pd.DataFrame) -> Iterator[dict[str, object]]:
    yield {"characteristic": "subjects", "level": "", "n": len(members)}
    for name, column in members.items():
        known = column.dropna()
        if is_number(column):
            summary = {"mean": known.mean(), "sd": known.std(), "median": known.median()}
            ends = {"lowest": known.min(), "highest": known.max()}
            yield {"characteristic": name, "level": "", "n": len(known)} | summary | ends
        elif len(levels := everyone[name].dropna().unique()) <= MOST_LEVELS:
            for level in sorted(levels, key=natural_order):
                n = int((known == level).sum())
                share = n / len(known) if len(known) else None
                yield {"characteristic": name, "level": level, "n": n, "share": share}


def steps_over_time(
    followed: pd.DataFrame, covariates: Sequence[str], *, timed: bool
) -> dict[str, pd.Series]:
    """The codes of those who pass each reason to leave someone out."""
    dated = followed[~np.isnan(time_of(followed)[0])] if timed else followed
    steps = {"seen once": followed.subject, "no dates": returning(dated).subject}
    return steps | {"lacks a covariate": complete_over_time(dated, covariates)}


def flow(
    enrolled: int, inputs: pd.DataFrame, visits: pd.DataFrame, parts: Mapping[str, Mapping[str, pd.Series]]
) -> pd.DataFrame:
    """Each `part` starts from those analysed, lists who it leaves out, and ends with who remains.

    `inputs` are one task's. A subject who loses every recording counts under the commonest reason.
    """
    reasons = inputs.left_out[inputs.left_out != ""].map(lambda reason: reason.partition(":")[0])
    lost = inputs.subject[~inputs.subject.isin(visits.subject)]
    why_lost = reasons[lost.index].groupby(lost).agg(lambda own: own.mode().iloc[0]).value_counts()
    rows = [("", "given", False, enrolled, len(inputs))]
    rows.append(("", "no readable recording of this task", True, enrolled - inputs.subject.nunique(), 0))
    rows += [("", reason, True, why_lost.get(reason, 0), n) for reason, n in reasons.value_counts().items()]
    sizes = visits.groupby("subject").signatures.sum()
    rows.append(("", "analysed", False, len(sizes), sizes.sum()))

    for part, steps in parts.items():
        remaining = sizes
        for step, kept in steps.items():
            gone = remaining[~remaining.index.isin(kept)]
            rows.append((part, step, True, len(gone), gone.sum()))
            remaining = remaining.drop(gone.index)
        rows.append((part, "included", False, len(remaining), remaining.sum()))
    table = pd.DataFrame(rows, columns=_FLOW)
    return table[~table.left_out | (table.subjects + table.recordings > 0)]
