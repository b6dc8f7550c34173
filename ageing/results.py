"""One finished analysis, with what its figures need to know about the study."""

from collections import defaultdict
from functools import cached_property
from typing import Any, TypedDict

import pandas as pd
from django.urls import reverse
from django.utils.text import get_text_list

from ageing.codebook import length_unit
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.confounds import FACTORS
from ageing.methods.statistics.drift import returning, trajectories
from ageing.methods.statistics.results import Analysis
from ageing.runs import options_of
from ageing.wording import Test
from sigstudy.runs.models import Run
from sigstudy.runs.storage import StoredTables

# Which tests answer each question.
QUESTIONS = {
    "time": ("drift", "slopes"),
    "group": ("age_groups",),
    "age": ("age_trends",),
    "practice": ("within_session",),
}


class Finding(TypedDict):
    key: str
    label: str
    direction: str


class Answer(TypedDict):
    tested: int
    confounded_by: str
    findings: list[Finding]


class Summary(TypedDict):
    tests: int
    questions: dict[str, Answer]


class Results:
    def __init__(self, run: Run, analysis: Analysis) -> None:
        self.analysis, self.tables = analysis, analysis.tables
        self.options = options_of(run)
        self.study_id = run.study_id

    @classmethod
    def of(cls, run: Run) -> "Results":
        return cls(run, Analysis(StoredTables(run)))

    @cached_property
    def keys(self) -> list[str]:
        """The measures that this analysis has. One that was added to sigstudy later is not among them."""
        return [key for key in PARAMETERS if key in self.tables["sessions"]]

    @cached_property
    def trajectories(self) -> pd.DataFrame:
        return trajectories(returning(self.tables["sessions"]).reindex(columns=["subject", *PARAMETERS]))

    @cached_property
    def _tests(self) -> dict[tuple[str, str], list[Test]]:
        found = defaultdict(list)
        for name, table in self.analysis.tests.items():
            for test in table.to_dict("records"):
                found[name, test.get("parameter", "")].append(test)
        return found

    @cached_property
    def _confounds(self) -> list[dict[str, str]]:
        return self.tables["confounds"].to_dict("records")

    def tests(self, name: str, key: str = "") -> list[Test]:
        return self._tests.get((name, key), [])

    def direction(self, question: str, key: str) -> str:
        """One of rises, falls and changes (both ways); empty without a finding."""
        found = [test for name in QUESTIONS[question] for test in self.tests(name, key) if test["finding"]]
        words = {"rises" if (test["estimate"] > 0) != self._looks_back(test) else "falls" for test in found}
        return "changes" if len(words) > 1 else "".join(words)

    def _looks_back(self, test: Test) -> bool:
        """A session before the baseline lies above it when the measure falls with time."""
        waves = self.analysis.waves
        return "session" in test and waves.index(test["session"]) < waves.index(self.analysis.baseline)

    def confounds(self, question: str) -> list[dict[str, str]]:
        return [found for found in self._confounds if found["with"] == question]

    def confounded_by(self, question: str) -> str:
        factors = dict.fromkeys(FACTORS[found["factor"]] for found in self.confounds(question))
        return get_text_list(list(factors), "and")

    def warning(self, question: str) -> str:
        factors = self.confounded_by(question)
        return f"{question.capitalize()} is confounded with {factors}" if factors else ""

    def unit(self, key: str) -> str:
        return length_unit([self.analysis.size_unit]) if key == "size" else PARAMETERS[key].unit

    @cached_property
    def sizes_in_other_units(self) -> int:
        signatures = self.tables["inputs"]
        return int(((signatures.left_out == "") & (signatures.unit != self.analysis.size_unit)).sum())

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
        ids = self.tables["inputs"].groupby(by)[id_column].first()
        return {key: reverse(url_name, args=[self.study_id, pk]) for key, pk in ids.items()}

    def summary(self) -> Summary:
        """The headline results. They name no subject."""
        return {
            "tests": self.analysis.family_size,
            "questions": {question: self._answer(question) for question in QUESTIONS},
        }

    def _answer(self, question: str) -> Answer:
        tables = [self.analysis.tests[name] for name in QUESTIONS[question]]
        return {
            "tested": len({key for table in tables for key in table.parameter[table.p.notna()]}),
            "confounded_by": self.confounded_by(question),
            "findings": [
                {"key": key, "label": parameter.label, "direction": direction}
                for key, parameter in PARAMETERS.items()
                if (direction := self.direction(question, key))
            ],
        }
