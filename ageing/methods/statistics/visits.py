"""From signatures to visits: one row for each session of each subject."""

import pandas as pd

from ageing.methods.statistics.angles import means
from ageing.methods.statistics.options import Options
from sigstudy.pen.schedule import DAYS_PER_YEAR

_DESCRIBING = ["subject", "session", "age", "sex", "hand", "device", "unit", "rate_hz"]


def place_in_time(genuine: pd.DataFrame) -> pd.DataFrame:
    """From rows in a dataset's order, what neither filters nor bad fits may change: `visit` (a number that
    rises with time within a subject), `wave` (the ordered label under which sessions are compared), `years`
    since the subject's first session, `first_age`, and `position` in the session from 1.
    """
    by_subject = genuine.groupby("subject")
    visit = genuine.groupby(["subject", "session"], sort=False).ngroup()
    waves = genuine.drop_duplicates("compared_as").sort_values("wave").compared_as
    return genuine[_DESCRIBING].assign(
        visit=visit,
        wave=pd.Categorical(genuine.compared_as, waves, ordered=True),
        years=(genuine.elapsed_days - by_subject.elapsed_days.transform("min")) / DAYS_PER_YEAR,
        first_age=by_subject.age.transform("min"),
        position=visit.groupby(visit).cumcount() + 1,
    )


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
