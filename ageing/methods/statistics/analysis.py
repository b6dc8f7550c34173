"""The whole ageing analysis, from each signature's measures to corrected results."""

import math

import numpy as np
import pandas as pd

from ageing.methods.outcome import CUTOFF
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics import distributions, drift, eligibility, groups, leaks
from ageing.methods.statistics.angles import keys_in
from ageing.methods.statistics.confounds import find_confounds
from ageing.methods.statistics.estimation import estimate_ages
from ageing.methods.statistics.inference import Floats, correct
from ageing.methods.statistics.options import Options
from ageing.methods.statistics.practice import within_session
from ageing.methods.statistics.reliability import reliability
from ageing.methods.statistics.results import Analysis
from ageing.methods.statistics.variability import variability_tests
from ageing.methods.statistics.visits import matches_filters, place_in_time, summarise_visits
from sigstudy.pen.dataset import with_schedule
from sigstudy.pen.schedule import UNORDERED

_OTHER_NAMES = {"day": "elapsed_days", "order": "number", "signature": "id"}
_UNKNOWN = {
    **dict.fromkeys(["elapsed_days", "age", "rate_hz"], math.nan),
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
    options = options or Options()
    inputs, values = _completed(measures)
    signed = place_in_time(inputs[inputs.genuine & (inputs.left_out != UNORDERED)])
    wanted = matches_filters(signed, options)
    inputs["left_out"] = _reasons_to_leave_out(
        inputs, wanted, eligibility.drop_unfitted(values, inputs, options)
    )
    used, comparable = _analysed(signed, inputs.left_out[signed.index] == "", values)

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
        "variability": variability_tests(used, followed, baseline),
        "age_groups": groups.group_tests(grouped_subjects, options.groups),
        "age_trends": groups.age_tests(aged_subjects),
        "within_session": practice_tests,
        "age_estimation": estimation_test,
    }
    if leaks.measured_here(measures):
        _allow_for_leaks(tests, visits)
    correct(list(tests.values()))
    attended = signed[signed.subject.isin(signed.subject[wanted].unique())].drop_duplicates("visit")
    listed_changes = (
        changes.astype({"wave": str})
        .drop(columns=["session", "baseline_visit"])
        .rename(columns={"wave": "session"})
    )
    aged_subjects = _with_every_measure(aged_subjects).merge(estimated_ages.drop(columns="age"), how="left")
    tables = tests | {
        "sessions": _with_every_measure(visits.astype({"wave": str}).rename(columns={"wave": "compared_as"})),
        "changes": _with_every_measure(listed_changes),
        "change_quartiles": distributions.change_quartiles(listed_changes, waves),
        "attendance": drift.attendance(attended.set_index("visit"), visits, changes),
        "age_group_subjects": _with_every_measure(grouped_subjects),
        "age_group_summaries": distributions.group_summaries(grouped_subjects, options.groups),
        "age_group_densities": distributions.pooled_densities(used, grouped),
        "age_subjects": aged_subjects,
        "within_session_curve": practice_curve,
        "reliability": reliability(used, visits),
        "confounds": find_confounds(visits, changes, grouped),
        "comparable": comparable,
        "inputs": inputs,
    }
    return Analysis({name: table.reset_index(drop=True) for name, table in tables.items()})


def _allow_for_leaks(tests: dict[str, pd.DataFrame], visits: pd.DataFrame) -> None:
    means, years = visits[keys_in(visits)].mean(), visits.years.max()
    spans = {
        "drift": 1,
        "slopes": years,
        "age_groups": 1,
        "age_trends": (visits.age.max() - visits.age.min()) / 10,
        "within_session": visits.signatures.max() - 1,
    }
    for name, span in spans.items():
        leaks.allow(tests[name], means, span)
    steps = years if drift.mostly_dated(drift.returning(visits)) else visits.wave.nunique() - 1
    leaks.allow(tests["variability"], means, steps, leaky=False)


def _completed(measures: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Floats]]:
    """In a dataset's order: every other column that `measure` gives, and a copy of each measure's values."""
    keys = keys_in(measures)
    table = measures.drop(columns=[*keys, "fit_note", CUTOFF], errors="ignore")
    table = table.rename(columns={old: new for old, new in _OTHER_NAMES.items() if new not in measures})
    defaults = _UNKNOWN | {"id": range(len(table))}
    table = table.assign(**{name: value for name, value in defaults.items() if name not in table})
    table = table.astype({"genuine": bool, "elapsed_days": float, "age": float, "rate_hz": float})
    for name in ("left_out", "device", "unit"):
        table[name] = table[name].astype(str).fillna("")
    if "wave" not in table:
        table = with_schedule(table.astype({"subject": str, "session": str}))
    ties = ["file", "id"] if "file" in table else ["id"]
    table = table.reset_index(drop=True).sort_values(["subject", "session_order", "number", *ties])
    values = {key: measures[key].to_numpy(float, na_value=np.nan)[table.index] for key in keys}
    return table.reset_index(drop=True), values


def _reasons_to_leave_out(inputs: pd.DataFrame, wanted: pd.Series, of_fits: pd.Series) -> pd.Series:
    """Later reasons win, and one that the dataset gave wins over all."""
    reasons = of_fits.copy()
    reasons[wanted.index[~wanted]] = "filter"
    reasons[~inputs.genuine] = "forgeries"
    return inputs.left_out.where(inputs.left_out != "", reasons)


def _analysed(
    signed: pd.DataFrame, kept: pd.Series, values: dict[str, Floats]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The kept rows with the measures that any of them has, and the table `comparable`.

    It takes the columns out of `values` one by one, so that a large study's are never in memory twice.
    """
    rows = signed.loc[kept, ["subject", "visit", "position", "rate_hz"]]
    taken = ((key, values.pop(key)[rows.index]) for key in list(values))
    present = {key: column for key, column in taken if not np.isnan(column).all()}
    devices = eligibility.named_devices(signed.device)
    comparable = eligibility.drop_incomparable(present, signed.unit[kept], devices[kept])
    return pd.DataFrame(dict(rows.items()) | present, rows.index, copy=False), comparable


def _with_every_measure(table: pd.DataFrame) -> pd.DataFrame:
    """So that a file has the same columns in every study."""
    return table.reindex(columns=[*table.columns.drop(keys_in(table)), *PARAMETERS])
