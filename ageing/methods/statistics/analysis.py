"""The whole ageing analysis, from each signature's measures to corrected results."""

import math

import pandas as pd

from ageing.methods.statistics import drift, groups
from ageing.methods.statistics.angles import KEYS
from ageing.methods.statistics.confounds import find_confounds
from ageing.methods.statistics.estimation import estimate_ages
from ageing.methods.statistics.inference import correct
from ageing.methods.statistics.options import Options
from ageing.methods.statistics.practice import within_session
from ageing.methods.statistics.reliability import reliability
from ageing.methods.statistics.results import Analysis, commonest_unit
from ageing.methods.statistics.visits import matches_filters, place_in_time, summarise_visits
from sigstudy.pen.dataset import with_schedule
from sigstudy.pen.schedule import UNORDERED

_OTHER_NAMES = {"day": "elapsed_days", "order": "number", "signature": "id"}
_UNKNOWN = {
    **dict.fromkeys(["elapsed_days", "age", "rate_hz", *KEYS], math.nan),
    **dict.fromkeys(["sex", "hand", "device", "unit", "left_out"], ""),
    **{"number": 0, "genuine": True, "fit": "good"},
}


def analyse(measures: pd.DataFrame, options: Options | None = None) -> Analysis:
    """Runs every statistic on the genuine signatures, and corrects all the p-values together.

    `measures` is what `measure` returns, or a table made by hand. That needs `subject` and `session` (text),
    and may have: the keys of `PARAMETERS`; `signature` (an id); `order` of signing; `day` (of the session,
    from any origin that is fixed for the subject); `age` in years at the session; `sex`, `hand`, `device`,
    `rate_hz`, `unit`; and `fit` ("good", "poor" or "failed").

    >>> analyse(measure(load("cohort.zip"))).tables["drift"]
    """
    if not isinstance(measures, pd.DataFrame):
        raise TypeError(f"This takes the table that measure returns, not a {type(measures).__name__}.")
    options, inputs = options or Options(), _completed(measures)
    signed = place_in_time(inputs[inputs.genuine & (inputs.left_out != UNORDERED)])
    wanted = matches_filters(signed, options)
    inputs["left_out"] = _reasons_to_leave_out(inputs, wanted, options)
    analysed = signed.index[inputs.left_out[signed.index] == ""]
    used = signed.loc[analysed, ["subject", "visit", "position", "rate_hz", "unit"]].join(inputs[KEYS])
    inputs = inputs.drop(columns=[*KEYS, "fit_note"], errors="ignore")
    used["size"] = used["size"].where(used.unit == commonest_unit(inputs))

    visits = summarise_visits(signed, used)
    followed = drift.returning(visits)
    waves = list(followed.wave.cat.remove_unused_categories().cat.categories)
    baseline = options.baseline if options.baseline in waves else drift.usual_baseline(followed)
    changes = drift.changes_from(baseline, followed)
    grouped = groups.grouped_visits(visits, options.groups)
    grouped_subjects = groups.summarise_subjects(grouped)
    aged_subjects = groups.summarise_subjects(visits[visits.age.notna()])
    estimated_ages, estimation_test = estimate_ages(aged_subjects, options.seed)
    practice_tests, practice_curve = within_session(used, visits)
    tests = {
        "drift": drift.paired_tests(changes, waves, baseline),
        "slopes": drift.slope_tests(followed),
        "age_groups": groups.group_tests(grouped_subjects, options.groups),
        "age_trends": groups.age_tests(aged_subjects),
        "within_session": practice_tests,
        "age_estimation": estimation_test,
    }
    correct(list(tests.values()))
    attended = signed[signed.subject.isin(signed.subject[wanted].unique())].drop_duplicates("visit")
    tables = tests | {
        "sessions": visits.astype({"wave": str}).rename(columns={"wave": "compared_as"}),
        "changes": changes.astype({"wave": str})
        .drop(columns=["session", "baseline_visit"])
        .rename(columns={"wave": "session"}),
        "attendance": drift.attendance(attended.set_index("visit"), visits, changes),
        "age_group_subjects": grouped_subjects,
        "age_subjects": aged_subjects.merge(estimated_ages.drop(columns="age"), how="left"),
        "within_session_curve": practice_curve,
        "reliability": reliability(used, visits),
        "confounds": find_confounds(visits, changes, grouped),
        "inputs": inputs,
    }
    return Analysis({name: table.reset_index(drop=True) for name, table in tables.items()})


def _completed(measures: pd.DataFrame) -> pd.DataFrame:
    """With every column that `measure` gives, and in a dataset's order."""
    table = measures.rename(columns={old: new for old, new in _OTHER_NAMES.items() if new not in measures})
    defaults = _UNKNOWN | {"id": range(len(table))}
    table = table.assign(**{name: value for name, value in defaults.items() if name not in table})
    table = table.astype({"genuine": bool, "elapsed_days": float, "age": float}).fillna({"left_out": ""})
    if "wave" not in table:
        table = with_schedule(table.astype({"subject": str, "session": str}))
    ties = ["file", "id"] if "file" in table else ["id"]
    return table.sort_values(["subject", "session_order", "number", *ties], ignore_index=True)


def _reasons_to_leave_out(inputs: pd.DataFrame, wanted: pd.Series, options: Options) -> pd.Series:
    """Later reasons win, and one that the dataset gave wins over all."""
    reasons = pd.Series("", index=inputs.index)
    if not options.include_poor_fits:
        reasons[inputs.fit == "poor"] = "poor fit"
    reasons[inputs.fit == "failed"] = "failed fit"
    reasons[wanted.index[~wanted]] = "filter"
    reasons[~inputs.genuine] = "forgeries"
    return inputs.left_out.where(inputs.left_out != "", reasons)
