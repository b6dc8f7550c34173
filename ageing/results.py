"""One finished analysis, with what its figures need to know about the study."""

from collections import defaultdict
from functools import cached_property
from typing import Any, NotRequired, TypedDict, cast

import numpy as np
import pandas as pd
from django.urls import reverse
from django.utils.text import get_text_list

from ageing.methods.columns import BUILT_IN
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.comparisons import BETWEEN, RATES, WITHIN
from ageing.methods.statistics.confounds import COLUMN_OF, FACTORS
from ageing.methods.statistics.distributions import change_quartiles
from ageing.methods.statistics.drift import mostly_dated, returning, trajectories
from ageing.methods.statistics.inference import PRIMARY
from ageing.methods.statistics.options import AgeGroup
from ageing.methods.statistics.results import Analysis
from ageing.runs import options_of
from ageing.wording import Test, describe_difference, describe_doubts, unit_of
from sigstudy.runs.models import Run
from sigstudy.runs.storage import StoredTables

# Which tests answer each question.
QUESTIONS = {
    "time": ("drift", "slopes"),
    "spread": ("variability",),
    "group": ("age_groups",),
    "age": ("age_trends",),
    "practice": ("within_session",),
}
COMPARING = {"between": BETWEEN, "rates": RATES, "within": WITHIN}  # likewise, for each variable
Row = dict[str, Any]


class Finding(TypedDict):
    key: str
    label: str
    direction: str


class Answer(TypedDict):
    tested: int
    confounded_by: str
    findings: list[Finding]
    unreliable: NotRequired[list[str]]  # the keys of those findings whose measure hardly repeats


class Compared(Answer):
    variable: str
    label: str
    question: str  # a key of COMPARING
    is_number: bool


class Summary(TypedDict):
    """Of the first task. It holds those of any others."""

    task: str
    measures: list[str]
    questions: dict[str, Answer]
    comparisons: list[Compared]
    tests: NotRequired[int]  # of all tasks, as is the next
    primary_tests: NotRequired[int]
    other_tasks: NotRequired[list["Summary"]]


def analysis_of(run: Run) -> Analysis:
    return Analysis(StoredTables(run))


class Results:
    """Of one task."""

    def __init__(self, run: Run, analysis: Analysis) -> None:
        self.analysis, self.tables = analysis, analysis.tables
        self.options = options_of(run)
        self.study_id = run.study_id
        self._by_measure: dict[str, dict[str, list[Row]]] = {}

    @property
    def age_groups(self) -> tuple[AgeGroup, ...]:
        return self.analysis.age_groups or self.options.groups

    @cached_property
    def compared(self) -> list[str]:
        """The variables."""
        return (
            list(self.tables["compared_subjects"].variable.unique())
            if "compared_subjects" in self.tables
            else []
        )

    def label_of(self, variable: str) -> str:
        labels = {row["name"]: row["label"] for row in self.rows("variables")}
        return (labels | BUILT_IN).get(variable, variable)

    @property
    def keys(self) -> list[str]:
        return self.analysis.keys

    @cached_property
    def followed(self) -> pd.DataFrame:
        """The sessions of subjects who have more than one."""
        return returning(self.tables["sessions"])

    @cached_property
    def dated(self) -> bool:
        return mostly_dated(self.followed)

    @cached_property
    def trajectories(self) -> pd.DataFrame:
        return trajectories(self.followed[["subject", *self.keys]])

    @cached_property
    def changed_visits(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each row of `changes`: the subject, the session, and its place among those compared."""
        changes = self.tables["changes"]
        compared = pd.Index([wave for wave in self.analysis.waves if wave != self.analysis.baseline])
        return changes.subject.to_numpy(), changes.session.to_numpy(), compared.get_indexer(changes.session)

    @cached_property
    def _confounds(self) -> list[dict[str, str]]:
        return self.tables["confounds"].to_dict("records")

    def rows(self, name: str, key: str = "") -> list[Row]:
        """One measure's rows of a table. None if the release that made the analysis had no such table."""
        if name not in self._by_measure:
            found = self._by_measure[name] = defaultdict(list)
            columns = {column: values.tolist() for column, values in self._table(name).items()}
            for cells in zip(*columns.values(), strict=True):
                row = dict(zip(columns, cells, strict=True))
                found[row.get("parameter", "")].append(row)
        return self._by_measure[name][key]

    def _table(self, name: str) -> pd.DataFrame:
        if name in self.tables:
            return self.tables[name]
        if name == "change_quartiles":
            return change_quartiles(self.tables["changes"], self.analysis.waves)
        return pd.DataFrame()

    def tests(self, name: str, key: str = "", variable: str = "") -> list[Test]:
        return cast(
            list[Test], [row for row in self.rows(name, key) if not variable or row["variable"] == variable]
        )

    def direction(self, question: str, key: str) -> str:
        """One of rises, falls and changes (both ways), or what the spread does. Empty without a finding."""
        found = [test for name in QUESTIONS[question] for test in self.tests(name, key) if test["finding"]]
        if question == "spread":
            return " and ".join(
                f"varies {'more' if test['estimate'] > 0 else 'less'} {test['spread']}" for test in found
            )
        words = {"rises" if (test["estimate"] > 0) != self._looks_back(test) else "falls" for test in found}
        return "changes" if len(words) > 1 else "".join(words)

    def _looks_back(self, test: Test) -> bool:
        """A session before the baseline lies above it when the measure falls with time."""
        waves = self.analysis.waves
        return "session" in test and waves.index(test["session"]) < waves.index(self.analysis.baseline)

    def confounds(self, question: str, variable: str = "") -> list[dict[str, str]]:
        return [
            found
            for found in self._confounds
            if (found["with"], found.get("variable", "")) == (question, variable)
        ]

    def confounded_by(self, question: str, variable: str = "", adjusted_for: str | None = None) -> str:
        """Without the factors that the tests are adjusted for."""
        adjusted = (self.adjusted_for(question) if adjusted_for is None else adjusted_for).split(", ")
        factors = (found["factor"] for found in self.confounds(question, variable))
        return get_text_list(
            [FACTORS[each] for each in dict.fromkeys(factors) if COLUMN_OF[each] not in adjusted], "and"
        )

    def adjusted_for(self, question: str) -> str:
        return (
            max(self.tables[QUESTIONS[question][0]].get("adjusted_for", ()), default="")
            if QUESTIONS[question][0] in self.tables
            else ""
        )

    def comparison_warning(self, variable: str, adjusted_for: str) -> str:
        factors = self.confounded_by("variable", variable, adjusted_for)
        return f"Confounded with {factors}" if factors else ""

    def warning(self, question: str) -> str:
        factors = self.confounded_by(question)
        return f"{question.capitalize()} is confounded with {factors}" if factors else ""

    def unit(self, key: str) -> str:
        return unit_of(key, self.analysis.recorded_unit(key))

    def warnings(self, key: str) -> list[str]:
        return describe_doubts(self.analysis, key)

    def with_unit(self, words: str, key: str) -> str:
        return f"{words} ({unit})" if (unit := self.unit(key)) else words

    @cached_property
    def session_links(self) -> dict[tuple[str, str], str]:
        """By the subject's code, and the label under which the session is compared."""
        return self._links(["subject", "compared_as"], "session_id", "studies:session")

    @cached_property
    def subject_links(self) -> dict[str, str]:
        """By code."""
        return self._links("subject", "subject_id", "studies:subject")

    def _links(self, by: str | list[str], id_column: str, url_name: str) -> dict[Any, str]:
        if self.study_id is None:  # files that are in no study have no pages
            return defaultdict(str)
        ids = self.tables["inputs"].groupby(by)[id_column].first()
        return {key: reverse(url_name, args=[self.study_id, pk]) for key, pk in ids.items()}

    def summary(self) -> Summary:
        """The headline results. They name no subject."""
        return {
            "task": self.analysis.tasks[0],
            "measures": self.keys,
            "questions": {question: self._answer(question) for question in QUESTIONS},
            "comparisons": [
                answer
                for name in self.compared
                for question in COMPARING
                if (answer := self._compared(name, question))
            ],
        }

    def _answer(self, question: str) -> Answer:
        tables = [table for name, table in self.analysis.tests.items() if name in QUESTIONS[question]]
        tested = {key for table in tables for key in table.parameter[table.p.notna()]}
        directions = {key: self.direction(question, key) for key in self.keys}
        return self._answered(len(tested), self.confounded_by(question), directions)

    def _compared(self, variable: str, question: str) -> Compared | None:
        tests = {key: own for key in self.keys if (own := self.tests(COMPARING[question], key, variable))}
        if not tests:
            return None
        first = next(iter(tests.values()))[0]
        answer = self._answered(
            sum(any(not test["note"] for test in own) for own in tests.values()),
            self.confounded_by("variable", variable, first["adjusted_for"]),
            {
                key: " and ".join(describe_difference(test, question) for test in own if test["finding"])
                for key, own in tests.items()
            },
        )
        return {
            **answer,
            "variable": variable,
            "label": self.label_of(variable),
            "question": question,
            "is_number": not first["level"],
        }

    def _answered(self, tested: int, confounded_by: str, directions: dict[str, str]) -> Answer:
        found = {key: direction for key, direction in directions.items() if direction}
        return {
            "tested": tested,
            "confounded_by": confounded_by,
            "findings": [
                {"key": key, "label": PARAMETERS[key].label, "direction": direction}
                for key, direction in found.items()
            ],
            "unreliable": [key for key in found if key in self.analysis.unreliable],
        }


def summary_of(run: Run, analysis: Analysis) -> Summary:
    first, *others = (Results(run, analysis.of_task(task)).summary() for task in analysis.tasks)
    first["tests"] = analysis.family_size
    if primary := sum(
        int((table.p.notna() & (table.family == PRIMARY)).sum()) for table in analysis.tests.values()
    ):
        first["primary_tests"] = primary
    if others:
        first["other_tasks"] = others
    return first
