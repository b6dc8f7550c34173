"""Whether measures go with a variable: between people, in how fast they change, and within people."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ageing.methods.statistics import covariates
from ageing.methods.statistics.angles import keys_in
from ageing.methods.statistics.choices import reference_of
from ageing.methods.statistics.drift import mostly_dated, returning, trajectories
from ageing.methods.statistics.groups import summarise_subjects
from ageing.methods.statistics.inference import Floats, Row, result_table, too_few, untested
from ageing.methods.statistics.options import ALPHA, MIN_PER_GROUP
from ageing.methods.statistics.participants import steps_over_time
from ageing.methods.statistics.regression import Coefficient, Model, regress
from sigstudy.pen.walking import natural_order

BETWEEN, RATES, WITHIN = "comparisons", "rate_comparisons", "within_comparisons"
_LABELS = ["variable", "level", "reference", "parameter"]
_EXTRA = ["n_level", "n_reference", "adjusted_for", "sessions_used", "span"]


class _Terms(NamedTuple):
    """A variable in a model: a number, or an indicator for each level but the reference."""

    levels: list[str]  # [""] for a number
    reference: str
    columns: Floats

    @classmethod
    def of(cls, column: pd.Series, reference: str) -> "_Terms":
        if covariates.is_number(column):
            return cls([""], "", column.to_numpy(float)[:, None])
        levels = sorted(set(column.dropna()) - {reference}, key=natural_order)
        return cls(levels, reference, covariates.indicators(column, levels))


class Comparison:
    """Of one task's visits by one variable. Whoever changes group counts in their first, while it lasts."""

    def __init__(
        self, visits: pd.DataFrame, name: str, reference: str, adjust: Sequence[str], *, of_age: bool = False
    ) -> None:
        self.name, self.adjust = name, [each for each in adjust if each != name]
        self.all_visits, self.values = visits, covariates.values_of(visits, name)
        self.is_number = covariates.is_number(self.values)
        own = self.values.groupby(visits.subject).transform("mean" if self.is_number else "first")
        kept = own.notna() & (self.is_number | self.values.isna() | (self.values == own))
        self.visits = visits[kept].assign(own=own[kept])
        self.own = self.visits.groupby("subject").own.first()
        sizes = {} if self.is_number else dict(self.values.value_counts() * 0) | dict(self.own.value_counts())
        self.reference = reference_of(sizes, reference) if sizes else ""
        # Where some are followed for longer, their means also hold more of everyone's drift.
        self.first_only = not of_age and self._goes_with_follow_up()
        self.compared = self.visits.drop_duplicates("subject") if self.first_only else self.visits
        if self.first_only and self.is_number:
            self.own = self.values[self.visits.index].groupby(self.visits.subject).first()
        self.subjects = summarise_subjects(self.compared)

    def _goes_with_follow_up(self) -> bool:
        if returning(self.visits).empty:
            return False
        time = (
            self.visits.years
            if mostly_dated(returning(self.visits))
            else self.visits.groupby("subject").cumcount()
        )
        followed = time.groupby(self.visits.subject).mean().fillna(0).to_numpy(float)[:, None]
        model = Model(
            np.arange(len(self.own)), _Terms.of(self.own, self.reference).columns, np.ones_like(followed)
        )
        return bool(np.ptp(followed)) and any(fit.rank_p < ALPHA for fit in regress(model, followed)[0])

    def members(self) -> pd.DataFrame:
        """Each subject's value of the variable, whether they have every covariate, and their means."""
        level, value = ("", self.own.to_numpy()) if self.is_number else (self.own.to_numpy(), math.nan)
        complete = np.isfinite(covariates.between_subjects(self.compared, self.adjust)).all(axis=1)
        named = {"variable": self.name, "level": level, "value": value, "has_covariates": complete}
        return self.subjects[["subject"]].assign(**named).join(self.subjects.drop(columns="subject"))

    def steps(self) -> dict[str, dict[str, pd.Series]]:
        """For each question that applies, the codes of those who pass each reason to leave someone out."""
        members, followed = self.members(), returning(self.visits)
        valued = {"no value": members.subject}
        steps = {f"by {self.name}": valued | {"lacks a covariate": members.subject[members.has_covariates]}}
        if len(followed):
            steps[f"rate by {self.name}"] = valued | steps_over_time(followed, self.adjust, timed=True)
        if (varies := self._varies()).any():
            later = steps_over_time(returning(self.all_visits[self.values.notna()]), self.adjust, timed=True)
            steps[f"within by {self.name}"] = (
                valued | {"value never changes": self.all_visits.subject[varies]} | later
            )
        return steps

    def _varies(self) -> pd.Series:
        return self.values.groupby(self.all_visits.subject).transform("nunique") > 1

    def between(self) -> list[Row]:
        terms = _Terms.of(self.own, self.reference)
        others = covariates.between_subjects(self.compared, self.adjust)
        model = Model(np.arange(len(self.own)), terms.columns, others)

        def spread(fit: Coefficient, _: Sequence[int]) -> float:
            return fit.residual_sd / (1 - 3 / (4 * len(fit.subjects) - 9))  # as for Hedges' g

        return self._rows(terms, model, self.subjects, spread, _range(terms.columns))

    def rates(self) -> list[Row]:
        """The variable × time term, within subjects. A number counts by its first value."""
        visits = returning(self.visits)
        if visits.empty:
            return []
        first = self.values[visits.index].groupby(visits.subject).transform("first")
        terms, (time, per) = _Terms.of(first, self.reference), covariates.time_of(visits)
        changing, steady = covariates.over_time(visits, self.adjust)
        others = np.column_stack([time, changing, steady * time[:, None]])
        centre = np.nan_to_num(pd.Series(terms.columns[:, 0]).mean()) if self.is_number else 0
        model = Model(
            covariates.subjects_of(visits), (terms.columns - centre) * time[:, None], others, within=True
        )

        def spread(fit: Coefficient, sizes: Sequence[int]) -> float:
            return fit.error / math.sqrt(sum(1 / size for size in sizes))

        span = _range(terms.columns) * _range(time)
        return [row | {"per": per} for row in self._rows(terms, model, trajectories(visits), spread, span)]

    def within(self) -> list[Row]:
        """Whether a subject's measures move when their own value does, apart from everyone's drift."""
        varies = self._varies()
        if not varies.any():
            return []
        visits = returning(self.all_visits)
        terms = _Terms.of(self.values[visits.index], self.reference)
        time, (changing, steady) = covariates.time_of(visits)[0], covariates.over_time(visits, self.adjust)
        others = np.column_stack([time, changing, steady * time[:, None]])
        model = Model(covariates.subjects_of(visits), terms.columns, others, within=True)

        def spread(fit: Coefficient, _: Sequence[int]) -> float:
            return fit.error * math.sqrt(len(fit.subjects))

        movers = np.unique(model.subject[varies[visits.index]])
        return self._rows(terms, model, trajectories(visits), spread, _range(terms.columns), movers)

    def _rows(
        self,
        terms: _Terms,
        model: Model,
        values: pd.DataFrame,
        spread: Callable[[Coefficient, Sequence[int]], float],
        span: float,
        movers: np.ndarray | None = None,
    ) -> list[Row]:
        """With `movers`, only those subjects count toward n."""
        if not terms.levels or not len(values):
            return []
        keys, rows = keys_in(values), []
        marks = [*(terms.columns == 1).T, (terms.columns == 0).all(axis=1)]
        *in_level, in_reference = (np.unique(model.subject[mark]) for mark in marks)
        for key, fits in zip(keys, regress(model, values[keys].to_numpy(float)), strict=True):
            for level, members, fit in zip(terms.levels, in_level, fits, strict=True):
                if movers is not None:
                    fit = fit._replace(subjects=np.intersect1d(fit.subjects, movers, assume_unique=True))
                row: Row = {
                    "variable": self.name,
                    "level": level,
                    "reference": terms.reference,
                    "parameter": key,
                }
                row |= {"adjusted_for": ", ".join(self.adjust), "span": span}
                row["sessions_used"] = "first" if self.first_only and not model.within else "all"
                if self.is_number:
                    numbers = terms.columns[np.isin(model.subject, fit.subjects), 0]
                    rows.append(row | _of_a_number(fit, model.within, numbers))
                else:
                    sizes = [int(np.isin(fit.subjects, each).sum()) for each in (members, in_reference)]
                    row |= {"n_level": sizes[0], "n_reference": sizes[1]}
                    rows.append(row | _of_groups(fit, sizes, spread))
        return rows


def _of_groups(fit: Coefficient, sizes: Sequence[int], spread: Callable[..., float]) -> Row:
    if min(sizes) < MIN_PER_GROUP:
        note = too_few(min(sizes), MIN_PER_GROUP, " in the smaller group")
        return untested(len(fit.subjects), note, fit.estimate)
    return fit.test(spread(fit, sizes))


def _of_a_number(fit: Coefficient, within: bool, values: Floats) -> Row:
    """The effect size is the partial correlation."""
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) == 2 and counts.min() < MIN_PER_GROUP:  # two groups, coded as numbers
        note = too_few(counts.min(), MIN_PER_GROUP, " with the rarer value")
        return untested(len(fit.subjects), note, fit.estimate)
    needed = MIN_PER_GROUP * (1 if within else 2)
    if len(fit.subjects) < needed:
        return untested(len(fit.subjects), too_few(len(fit.subjects), needed), fit.estimate)
    row = fit.test(1)
    return row | {"effect_size": fit.partial_r} if "p" in row else row


def _range(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(np.ptp(known)) if known.size else 0.0


def comparison_tests(comparisons: Sequence[Comparison]) -> dict[str, pd.DataFrame]:
    """`span` is how many of the estimate's steps the study covers."""
    return {
        BETWEEN: result_table([row for each in comparisons for row in each.between()], _LABELS, _EXTRA),
        RATES: result_table([row for each in comparisons for row in each.rates()], _LABELS, ["per", *_EXTRA]),
        WITHIN: result_table([row for each in comparisons for row in each.within()], _LABELS, _EXTRA),
    }
