"""From signatures to visits: one row for each session of each subject."""

import numpy as np
import pandas as pd

from ageing.methods.statistics.angles import means
from ageing.methods.statistics.options import Options
from sigstudy.pen.walking import natural_order

DAYS_PER_YEAR = 365.25


def place_in_time(signatures: pd.DataFrame) -> pd.DataFrame:
    """Add what filters must not change: `visit` (a number that rises with time within a subject), `wave` (the
    ordered label under which subjects' sessions are compared), `years` since the subject's first session,
    `first_age`, and `position` in the session from 1.
    """
    visits = signatures[["subject", "session", "day", "age"]].drop_duplicates(["subject", "session"])
    visits["years"] = (visits.day - visits.groupby("subject").day.transform("min")) / DAYS_PER_YEAR
    visits["first_age"] = visits.groupby("subject").age.transform("min")
    visits["wave"] = _waves(visits)
    visits = visits.sort_values(["subject", "wave"]).assign(visit=np.arange(len(visits)))
    keys = ["subject", "session"]
    added = signatures[[*keys, "order", "signature"]].join(
        visits.drop(columns=["day", "age"]).set_index(keys), keys
    )
    added = added.sort_values(["visit", "order", "signature"]).drop(columns=[*keys, "order", "signature"])
    return signatures.loc[added.index].assign(**added, position=added.groupby("visit").cumcount() + 1)


def _waves(visits: pd.DataFrame) -> pd.Categorical:
    labels = sorted(visits.session.unique(), key=natural_order)
    rank = visits.session.map({label: rank for rank, label in enumerate(labels)})
    in_order = visits.assign(rank=rank).sort_values(["day", "rank"])
    number = in_order.groupby("subject").cumcount().reindex(visits.index) + 1
    returning = visits[visits.subject.duplicated(keep=False)]
    if len(returning) and not _share_labels(returning):
        return pd.Categorical.from_codes(number - 1, [f"#{n + 1}" for n in range(number.max())], ordered=True)
    when = returning.groupby("session").years.median()
    # Late joiners start their clock late, so times order the labels only where the labels' own order fails.
    if when.notna().all() and (in_order.dropna(subset="day").groupby("subject")["rank"].diff() < 0).any():
        labels.sort(key=lambda label: when.get(label, np.inf))
    return pd.Categorical(visits.session, labels, ordered=True)


def _share_labels(visits: pd.DataFrame) -> bool:
    """False where labels, such as dates, are each subject's own, and only the order of visits is common."""
    per_label, per_subject = visits.session.value_counts(), visits.subject.value_counts()
    return per_label.max() > len(per_subject) / 2 and len(per_label) < 2 * per_subject.max()


def matches_filters(placed: pd.DataFrame, options: Options) -> pd.Series:
    keep = pd.Series(True, index=placed.index)
    for column in ("sex", "hand", "device"):
        if wanted := getattr(options, column):
            keep &= placed[column] == wanted
    if options.min_age is not None:
        keep &= placed.first_age >= options.min_age
    if options.max_age is not None:
        keep &= placed.first_age < options.max_age + 1
    return keep


def summarise_visits(placed: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """Each visit's mean parameters, so that a visit counts once however many signatures it holds.

    `values` holds those rows of `placed` that are analysed, with their `visit`, `rate_hz` and parameters.
    """
    described = ["visit", "subject", "session", "wave", "years", "age", "sex", "hand", "device", "unit"]
    visits = placed.loc[values.visit.drop_duplicates().index, described].set_index("visit")
    by_visit = values.groupby("visit")
    visits = visits.assign(rate_hz=by_visit.rate_hz.median(), signatures=by_visit.size())
    return visits.join(means(values, values.visit.to_numpy()))
