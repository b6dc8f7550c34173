"""One finished analysis, with what its figures need to know about the study."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from django.urls import reverse
from django.utils.text import get_text_list

from ageing.dashboards.runs import options_of
from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.analysis import Analysis
from ageing.methods.statistics.confounds import FACTORS
from sigstudy.runs.models import Run

Test = dict[str, Any]

# Which tests answer each question.
QUESTIONS = {
    "time": ("drift", "slopes"),
    "group": ("age_groups",),
    "age": ("age_trends",),
    "practice": ("within_session",),
}


class Results:
    def __init__(self, run: Run, analysis: Analysis) -> None:
        self.analysis = analysis
        self.options = options_of(run)
        self.study_id = run.study_id
        self._tests: dict[tuple[str, str], list[Test]] = defaultdict(list)
        for name, table in analysis.tests.items():
            for test in table.to_dict("records"):
                self._tests[name, test.get("parameter", "")].append(test)
        self._confounds = analysis.confounds.to_dict("records")

    def tests(self, name: str, key: str = "") -> list[Test]:
        return self._tests[name, key]

    def direction(self, question: str, key: str) -> str:
        """One of rises, falls and changes (both ways); empty without a finding."""
        found = [test for name in QUESTIONS[question] for test in self.tests(name, key) if test["finding"]]
        words = {"rises" if test["estimate"] > 0 else "falls" for test in found}
        return "changes" if len(words) > 1 else "".join(words)

    def confounds(self, question: str) -> list[dict[str, str]]:
        return [found for found in self._confounds if found["with"] == question]

    def confounded_by(self, question: str) -> str:
        factors = dict.fromkeys(FACTORS[found["factor"]] for found in self.confounds(question))
        return get_text_list(list(factors), "and")

    def warning(self, question: str) -> str:
        factors = self.confounded_by(question)
        return f"{question.capitalize()} is confounded with {factors}" if factors else ""

    def unit(self, key: str) -> str:
        in_files = key == "size" and self.analysis.size_unit != "device"
        return self.analysis.size_unit if in_files else PARAMETERS[key].unit

    @cached_property
    def sizes_in_other_units(self) -> int:
        signatures = self.analysis.signatures
        return int(((signatures.left_out == "") & (signatures.unit != self.analysis.size_unit)).sum())

    def with_unit(self, words: str, key: str) -> str:
        return f"{words} ({unit})" if (unit := self.unit(key)) else words

    @cached_property
    def session_links(self) -> dict[int, str]:
        """By visit."""
        return self._links("visit", "session_id", "studies:session")

    @cached_property
    def subject_links(self) -> dict[str, str]:
        """By code."""
        return self._links("subject", "subject_id", "studies:subject")

    def _links(self, by: str, id_column: str, url_name: str) -> dict[Any, str]:
        ids = self.analysis.signatures.groupby(by)[id_column].first()
        return {key: reverse(url_name, args=[self.study_id, pk]) for key, pk in ids.items()}

    def summary(self) -> dict[str, Any]:
        """The headline results. They name no subject."""
        return {
            "tests": self.analysis.family_size,
            "questions": {question: self._answer(question) for question in QUESTIONS},
        }

    def _answer(self, question: str) -> dict[str, Any]:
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
