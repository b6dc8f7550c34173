"""Every statistic of one task, before the correction for many tests."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics import adjusted, distributions, drift, eligibility, groups, participants
from ageing.methods.statistics.angles import keys_in
from ageing.methods.statistics.comparisons import Comparison, comparison_tests
from ageing.methods.statistics.confounds import find_confounds
from ageing.methods.statistics.covariates import time_of
from ageing.methods.statistics.estimation import estimate_ages
from ageing.methods.statistics.individuals import individual_changes
from ageing.methods.statistics.inference import NEGLIGIBLE_CHANGE
from ageing.methods.statistics.inputs import Inputs
from ageing.methods.statistics.leaks import Allowance
from ageing.methods.statistics.options import ALPHA, AgeGroup
from ageing.methods.statistics.plan import Plan
from ageing.methods.statistics.practice import within_session
from ageing.methods.statistics.reliability import reliability
from ageing.methods.statistics.variability import variability_tests
from ageing.methods.statistics.visits import summarise_visits

Tables = dict[str, pd.DataFrame]
_MEMBERS = ["subject", "variable", "level", "value", "has_covariates", "age", "signatures"]
_MOST_CHARACTERISTICS = 12


class OneTask:
    """`signed` are its recordings, from `place_in_time`; `wanted` marks those that pass the filters."""

    def __init__(
        self,
        inputs: Inputs,
        signed: pd.DataFrame,
        wanted: pd.Series,
        plan: Plan,
        age_groups: Sequence[AgeGroup],
    ) -> None:
        self.plan, self.age_groups = plan, age_groups
        self.attended = signed[signed.subject.isin(signed.subject[wanted].unique())].drop_duplicates("visit")
        self.used, self.comparable = _analysed(signed, inputs)
        visits = summarise_visits(signed, self.used)
        rows = self.used.visit.drop_duplicates().index
        self.variables = inputs.table.loc[rows, list(plan.variables)].set_axis(visits.index)
        self.visits, self.with_variables = visits, visits.join(self.variables[self._chosen(self.variables)])
        self.fixed_filter = float(np.nan_to_num(1 - pd.Series(inputs.follows_tempo[self.used.index]).mean()))

        self.followed = drift.returning(visits)
        self.waves = list(self.followed.wave.cat.remove_unused_categories().cat.categories)
        chosen = plan.options.baseline
        self.baseline = chosen if chosen in self.waves else drift.usual_baseline(self.followed)
        self.changes = drift.changes_from(self.baseline, self.followed)
        self.grouped = groups.grouped_visits(visits, age_groups)
        self.grouped_subjects = groups.summarise_subjects(self.grouped, with_group=True)
        self.aged_subjects = groups.summarise_subjects(visits[visits.age.notna()])
        self.comparisons = [
            Comparison(self.with_variables, name, plan.options.reference, plan.adjust)
            for name in plan.compare
        ]

    def tables(self, own_inputs: pd.DataFrame, enrolled: int, *, allow_for_leaks: bool) -> Tables:
        visits, waves = self.visits, self.waves
        estimated_ages, estimation_test = estimate_ages(self.aged_subjects, self.plan.options.seed)
        practice_tests, practice_curve = within_session(self.used, visits)
        tests = self._of_time_and_age() | comparison_tests(self.comparisons)
        tests |= {
            "within_session": practice_tests,
            "individual_changes": individual_changes(self.used, self.followed),
        }
        if allow_for_leaks:
            self._allow_for_leaks(tests)
        tests["individual_changes"] = _judged(tests["individual_changes"])
        changes = self.changes.astype({"wave": str}).drop(columns=["session", "baseline_visit"])
        changes = changes.rename(columns={"wave": "session"})
        sessions = visits.astype({"wave": str}).rename(columns={"wave": "compared_as"}).join(self.variables)
        members = pd.DataFrame(columns=_MEMBERS)
        if self.comparisons:
            members = pd.concat([each.members() for each in self.comparisons], ignore_index=True)
        groupings = {each.name: each.own for each in self.comparisons if not each.is_number}
        groupings = groupings or {"age": self.grouped_subjects.set_index("subject").group}
        described = dict.fromkeys(
            [*self._chosen(self.variables), *list(self.variables)[:_MOST_CHARACTERISTICS]]
        )
        return {name: table.drop(columns="span", errors="ignore") for name, table in tests.items()} | {
            "age_estimation": estimation_test,
            "sessions": _with_every_measure(sessions),
            "changes": _with_every_measure(changes),
            "change_quartiles": distributions.change_quartiles(changes, waves),
            "attendance": drift.attendance(self.attended.set_index("visit"), visits, self.changes),
            "age_group_subjects": _with_every_measure(self.grouped_subjects),
            "age_group_summaries": distributions.group_summaries(self.grouped_subjects, self.age_groups),
            "age_group_densities": distributions.pooled_densities(self.used, self.grouped),
            "age_subjects": _with_every_measure(self.aged_subjects).merge(
                estimated_ages.drop(columns="age"), how="left"
            ),
            "compared_subjects": _with_every_measure(members),
            "within_session_curve": practice_curve,
            "reliability": reliability(self.used, visits),
            "confounds": find_confounds(visits, self.changes, self.grouped, self.comparisons),
            "comparable": self.comparable,
            "participants": participants.participants(sessions, groupings, list(described)),
            "flow": participants.flow(enrolled, own_inputs, visits, self._steps()),
        }

    def _steps(self) -> dict[str, dict[str, pd.Series]]:
        visits, names, parts = self.with_variables, self.plan.adjust, {}
        if len(followed := drift.returning(visits)):
            parts["drift"] = participants.steps_over_time(followed, names, timed=False)
            if drift.mostly_dated(followed):
                parts["slopes"] = participants.steps_over_time(followed, names, timed=True)
        if len(aged := visits[visits.age.notna()]):
            members = Comparison(aged, "age", "", names, of_age=True).members()
            parts["age"] = {
                "age unknown": aged.subject,
                "lacks a covariate": members.subject[members.has_covariates],
            }
        for comparison in self.comparisons:
            parts |= comparison.steps()
        return parts

    def _chosen(self, variables: pd.DataFrame) -> list[str]:
        return [name for name in dict.fromkeys([*self.plan.compare, *self.plan.adjust]) if name in variables]

    def _of_time_and_age(self) -> Tables:
        tests = {
            "drift": drift.paired_tests(self.changes, self.waves, self.baseline),
            "slopes": drift.slope_tests(self.followed),
            "variability": variability_tests(self.used, self.followed, self.baseline),
            "age_groups": groups.group_tests(self.grouped_subjects, self.age_groups),
            "age_trends": groups.age_tests(self.aged_subjects),
        }
        names, visits = self.plan.adjust, self.with_variables
        if names and len(followed := drift.returning(visits)):
            tests["drift"] = adjusted.adjust_drift(tests["drift"], self.changes, followed, names)
            tests["slopes"] = adjusted.adjust_slopes(tests["slopes"], followed, names)
        if names := [name for name in names if name != "age"]:
            grouped = visits.loc[self.grouped.index].assign(age_group=self.grouped.group)
            tests["age_groups"] = adjusted.adjust_age_groups(tests["age_groups"], grouped, names)
            tests["age_trends"] = adjusted.adjust_age_trends(tests["age_trends"], visits, names)
        for name in ("drift", "slopes", "age_groups", "age_trends"):
            if "adjusted_for" not in tests[name]:
                tests[name]["adjusted_for"] = ""
        return tests

    def _allow_for_leaks(self, tests: Tables) -> None:
        visits = self.visits
        allowance = Allowance(visits[keys_in(visits)].mean(), self.fixed_filter)
        spans = {
            "slopes": visits.years.max(),
            "variability": pd.Series(time_of(self.followed)[0]).max(),
            "age_trends": (visits.age.max() - visits.age.min()) / 10,
            "within_session": visits.signatures.max() - 1,
        }
        for name, table in tests.items():
            allowance.apply(table, table.get("span", spans.get(name, 1)), leaky=name != "variability")


def _analysed(signed: pd.DataFrame, inputs: Inputs) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The kept rows with the measures that any of them has, and the table `comparable`."""
    kept = inputs.table.left_out[signed.index] == ""
    rows = signed.loc[kept, ["subject", "visit", "position", "rate_hz"]]
    taken = ((key, column[rows.index]) for key, column in inputs.values.items())
    present = {key: column for key, column in taken if not np.isnan(column).all()}
    devices = eligibility.named_devices(signed.device)
    comparable = eligibility.drop_incomparable(present, signed.unit[kept], devices[kept])
    return pd.DataFrame(dict(rows.items()) | present, rows.index, copy=False), comparable


def _judged(changes: pd.DataFrame) -> pd.DataFrame:
    resolved = changes.get("withheld", "") != NEGLIGIBLE_CHANGE
    changes = changes.assign(reliable=(changes.p < ALPHA) & resolved)[changes.estimate.notna()]
    return changes.drop(columns=["withheld", "df"], errors="ignore").astype({"sessions": int})


def _with_every_measure(table: pd.DataFrame) -> pd.DataFrame:
    """So that a file has the same columns in every study."""
    return table.reindex(columns=[*table.columns.drop(keys_in(table)), *PARAMETERS])
