"""The whole ageing analysis, from per-signature summaries to corrected results."""

from dataclasses import dataclass

import pandas as pd

from ageing.methods.statistics import drift, groups
from ageing.methods.statistics.angles import KEYS
from ageing.methods.statistics.confounds import find_confounds
from ageing.methods.statistics.estimation import estimate_ages
from ageing.methods.statistics.inference import correct
from ageing.methods.statistics.options import Options
from ageing.methods.statistics.practice import within_session
from ageing.methods.statistics.reliability import reliability
from ageing.methods.statistics.visits import matches_filters, place_in_time, summarise_visits

_UNKNOWN = {"day": float("nan"), "age": float("nan"), "rate_hz": float("nan"), "order": 0, "fit": "good"}
_UNKNOWN |= dict.fromkeys(["sex", "hand", "device", "unit"], "") | dict.fromkeys(KEYS, float("nan"))


@dataclass(frozen=True)
class Analysis:
    baseline: str
    waves: list[str]  # the sessions of returning subjects, in order
    size_unit: str  # the commonest; sizes in any other can't be compared with it, and count as missing
    # Every input row, without its parameters. `left_out` is "", "filter", "failed fit" or "poor fit".
    signatures: pd.DataFrame
    visits: pd.DataFrame
    changes: pd.DataFrame
    attendance: pd.DataFrame
    grouped_subjects: pd.DataFrame
    aged_subjects: pd.DataFrame
    estimated_ages: pd.DataFrame
    practice_curve: pd.DataFrame
    reliability: pd.DataFrame
    confounds: pd.DataFrame
    tests: dict[str, pd.DataFrame]  # drift, slopes, age_groups, age_trends, age_estimation, within_session
    family_size: int


def analyse(summaries: pd.DataFrame, options: Options | None = None) -> Analysis:
    """Run every statistic on one row per genuine signature, and correct all the p-values together.

    Required columns: `subject` and `session` (text). Optional: the keys of `PARAMETERS`; `signature` (an id);
    `order` of signing; `day` (of the session, from any origin that is fixed for the subject); `age` in years
    at the session; `sex`, `hand`, `device`, `rate_hz`, `unit`; and `fit` ("good", "poor" or "failed").
    """
    options = options or Options()
    defaults = _UNKNOWN | {"signature": range(len(summaries))}
    summaries = summaries.assign(**{k: v for k, v in defaults.items() if k not in summaries})
    signatures = place_in_time(summaries.reset_index(drop=True)).reset_index(drop=True)
    del summaries  # A large study has no room for a spare copy.
    signatures["left_out"] = _reasons_to_leave_out(signatures, options)
    used = signatures.loc[
        signatures.left_out == "", ["subject", "visit", "position", "rate_hz", "unit", *KEYS]
    ]
    signatures = signatures.drop(columns=KEYS)
    size_unit = next(iter(used.unit.mode()), "")
    used["size"] = used["size"].where(used.unit == size_unit)
    visits = summarise_visits(signatures, used)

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
        "age_estimation": estimation_test,
        "within_session": practice_tests,
    }
    return Analysis(
        baseline=baseline,
        waves=waves,
        size_unit=size_unit,
        signatures=signatures,
        visits=visits,
        changes=changes,
        attendance=drift.attendance(followed, waves, changes),
        grouped_subjects=grouped_subjects,
        aged_subjects=aged_subjects,
        estimated_ages=estimated_ages,
        practice_curve=practice_curve,
        reliability=reliability(used, visits),
        confounds=find_confounds(visits, changes, grouped),
        tests=tests,
        family_size=correct(list(tests.values())),
    )


def _reasons_to_leave_out(signatures: pd.DataFrame, options: Options) -> pd.Series:
    reasons = pd.Series("", index=signatures.index)
    if not options.include_poor_fits:
        reasons[signatures.fit == "poor"] = "poor fit"
    reasons[signatures.fit == "failed"] = "failed fit"
    reasons[~matches_filters(signatures, options)] = "filter"
    return reasons
