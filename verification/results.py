"""Reading what a finished evaluation stored. Pages do this without pandas."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NotRequired, TypedDict

import numpy as np

from sigstudy.cores import in_batches
from sigstudy.pen.tasks import OTHER_TASK
from sigstudy.pen.walking import natural_order
from sigstudy.results.cache import cached
from sigstudy.runs.models import Run
from sigstudy.runs.rules import default_run
from sigstudy.runs.storage import INPUTS, load_columns
from sigstudy.studies.models import Study
from verification.methods import Design, Scores
from verification.methods.catalogue import (
    ACCEPTED,
    ALL_PROTOCOLS,
    BUILT_IN,
    FORGERIES,
    KINDS,
    MATCHERS,
    UNCAPPED_UNTIL,
    VERSION,
    Matcher,
)
from verification.methods.rates import Curve
from verification.methods.summary import FIXED_FMRS, SubjectRates
from verification.methods.template_ages import QUANTILES, Step, SubjectAgeing, TemplateAgeing
from verification.models import ScoreSet
from verification.runs import EVALUATION, design_of

NOT_ENROLLED = "verification_not_enrolled"
_SETS_PER_QUERY = 50


class AtFmr(TypedDict):
    target: float
    fnmr: float


class Headline(TypedDict):
    """One matcher against one kind of forgery, as a run's summary keeps it."""

    subjects: int  # with such forgeries
    n_genuine: int
    n_forged: int
    eer: float
    interval: list[float] | None
    threshold: float
    per_writer_eer: float | None
    at_fmr: list[AtFmr]
    missing: NotRequired[int]  # of its scores


@dataclass
class Evaluation:
    """A run whose design is settled. Whatever reads its tables or scores needs `run.has_results`."""

    run: Run

    @classmethod
    def latest(cls, study: Study) -> "Evaluation | None":
        run = default_run(study, EVALUATION)
        return cls(run) if run else None

    @property
    def matchers(self) -> list[str]:
        return self.run.settings["matchers"]

    def described(self, matcher: str) -> Matcher:
        if matcher in (uploaded := self.run.settings.get("uploaded", {})):
            turned = " They were distances, and are shown with the opposite sign." * uploaded[matcher]
            return Matcher(matcher, f"Scores that were computed elsewhere and uploaded.{turned}")
        return BUILT_IN.get(matcher) or Matcher(
            matcher, self.run.settings.get("installed", {}).get(matcher, "")
        )

    @property
    def takes_scores(self) -> bool:
        """Whether today's methods can sum up more scores for its comparisons."""
        return self.run.has_results and not self.is_of_earlier_release and bool(self.enrolled)

    @property
    def omitted_matchers(self) -> list[str]:
        """The labels of those that a default evaluation left out because the study is large."""
        return [
            one.label for name, one in MATCHERS.items() if self.run.automatic and name not in self.matchers
        ]

    @cached_property
    def design(self) -> Design:
        return design_of(self.run)

    @property
    def protocol(self) -> str:
        return self.design.description

    @property
    def protocol_description(self) -> str:
        return ALL_PROTOCOLS[self.design.protocol].description

    @property
    def lacks_task(self) -> bool:
        """Whether all that it could have used is of other tasks."""
        inputs = self.run.inputs
        return not inputs.get("signatures") and OTHER_TASK in inputs.get("left_out", {})

    @property
    def grew_uncapped(self) -> bool:
        return self.run.settings.get("matcher_version", 0) <= UNCAPPED_UNTIL

    @cached_property
    def subject_ids(self) -> dict[str, int]:
        """By their codes at the time, those who could not be enrolled included."""

        def from_inputs() -> dict[str, int]:
            inputs = dict(load_columns(self.run, INPUTS, ["subject", "subject_id", "left_out"]))
            rows = zip(inputs["subject"], inputs["subject_id"], inputs["left_out"], strict=True)
            return {code: pk for code, pk, left_out in rows if not left_out}

        return cached(self.run, "subject ids", from_inputs)

    @cached_property
    def files(self) -> dict[int, str]:
        """Their names at the time, by id."""
        inputs = dict(load_columns(self.run, INPUTS, ["id", "file"]))
        return dict(zip(inputs["id"], inputs["file"], strict=True))

    @cached_property
    def tables(self) -> set[str]:
        """An earlier release's run has fewer."""
        return set(self.run.tables.values_list("name", flat=True))

    @cached_property
    def not_enrolled(self) -> dict[str, str]:
        return {row["subject"]: row["reason"] for row in self.rows(NOT_ENROLLED)}

    @cached_property
    def enrolled(self) -> list[str]:
        return sorted(self.subject_ids.keys() - self.not_enrolled.keys(), key=natural_order)

    @property
    def missing(self) -> list[tuple[str, int, list[dict[str, Any]]]]:
        """Each matcher that lacks scores, their number, and its rows of `missing_scores`."""
        by_matcher = [
            (name, list(own)) for name, own in groupby(self.rows("missing_scores"), itemgetter("matcher"))
        ]
        return [(name, sum(row["n_missing"] for row in own), own) for name, own in by_matcher]

    @property
    def is_of_earlier_release(self) -> bool:
        return self.run.settings.get("matcher_version") != VERSION

    def code_of(self, subject_id: int) -> str | None:
        return next((code for code, pk in self.subject_ids.items() if pk == subject_id), None)

    def headline(self, matcher: str) -> dict[str, Headline]:
        """By kind of forgery, the hardest first. It outlives the tables."""
        rates = self.run.summary.get("rates", {}).get(matcher, {})
        return {kind: rates[kind] for kind in FORGERIES if kind in rates}

    def curves(self, matcher: str) -> dict[str, Curve]:
        """By kind of forgery."""
        points = itemgetter("threshold", "fmr", "fnmr")
        by_kind = groupby(self.rows("det", matcher), itemgetter("forgeries"))
        return {kind: Curve(*np.array(list(map(points, rows))).T) for kind, rows in by_kind}

    def subjects(self, matcher: str, kind: str) -> list[SubjectRates]:
        """The worst first."""
        values = itemgetter("subject", "n_genuine", "n_forged", "eer", "fmr", "fnmr")
        rows = self.rows("verification_subjects", matcher)
        return [SubjectRates(*values(row)) for row in rows if row["forgeries"] == kind]

    def ageing(self, matcher: str) -> TemplateAgeing | None:
        if not (rows := self.rows("template_ageing", matcher)):
            return None

        def values(row: dict[str, Any]) -> tuple[Any, ...]:
            return row["sessions_since_enrolment"], row["days"], row["mean_score"], row.get("sd_score")

        subjects = [
            SubjectAgeing(subject, *map(list, zip(*map(values, own), strict=True)))
            for subject, own in groupby(self.rows("template_ageing_subjects", matcher), itemgetter("subject"))
        ]
        kind, threshold, frozen_at = itemgetter("forgeries", "threshold", "frozen_at")(rows[0])
        return TemplateAgeing(KINDS.get(kind), threshold, frozen_at, list(map(_step, rows)), subjects)

    def rows(self, table: str, matcher: str = "") -> list[dict[str, Any]]:
        rows = rows_in(dict(load_columns(self.run, table))) if table in self.tables else []
        return [row for row in rows if not matcher or row["matcher"] == matcher]

    def scores(self, matcher: str) -> Iterator[Scores]:
        """One subject at a time, and each subject's updated template apart."""
        listed = sorted(self.run.score_sets.filter(matcher=matcher).values_list("subject", "pk"))
        for batch in in_batches((pk for _, pk in listed), _SETS_PER_QUERY):
            found = ScoreSet.objects.in_bulk(batch)
            yield from (found[pk].load() for pk in batch)

    def planned_scores(self, matcher: str) -> Iterator[Scores]:
        """Those whose comparisons are the same for every matcher."""
        return (part for part in self.scores(matcher) if part.templates[0].policy != ACCEPTED)

    def trials(self, matcher: str) -> Iterator[Scores]:
        """Likewise, without the scores of template ageing."""
        return (part.select() for part in self.planned_scores(matcher))

    def scores_of(self, code: str | None, matcher: str) -> Scores | None:
        """The protocol's trials of one subject."""
        found = self.run.score_sets.filter(
            study=self.run.study_id, subject=code or "", matcher=matcher
        ).first()
        return found.load().select() if found else None


def rows_in(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def headline_of(row: Mapping[str, Any]) -> Headline:
    """From a row of `verification_rates`."""
    fnmrs = {target: row[f"fnmr_at_fmr_{target:g}"] for target in FIXED_FMRS}
    return Headline(
        subjects=row["n_subjects"],
        n_genuine=row["n_genuine"],
        n_forged=row["n_forged"],
        eer=row["eer"],
        interval=None if row["eer_ci_low"] is None else [row["eer_ci_low"], row["eer_ci_high"]],
        threshold=row["threshold"],
        per_writer_eer=row["per_writer_eer"],
        at_fmr=[AtFmr(target=target, fnmr=fnmr) for target, fnmr in fnmrs.items() if fnmr is not None],
        missing=row["n_missing"],
    )


def _step(row: Mapping[str, Any]) -> Step:
    return Step(
        policy=row["template"],
        step=row["sessions_since_enrolment"],
        n_missing=row.get("n_missing", 0),
        quantiles=tuple(row[f"score_p{share}"] for share in QUANTILES),
        interval=None if row["eer_ci_low"] is None else (row["eer_ci_low"], row["eer_ci_high"]),
        **{
            name: row[name]
            for name in ("days", "n_subjects", "n_genuine", "mean_score", "fnmr", "fmr", "eer")
        },
    )
