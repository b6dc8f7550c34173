"""Starting an evaluation, and reading what a finished one stored."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
from django.contrib.auth.models import User

from sigstudy.results.charts import Chart
from sigstudy.runs.artifacts import load_json
from sigstudy.runs.lifecycle import in_batches, latest_default_run, start_run
from sigstudy.runs.models import Run
from sigstudy.studies.models import Study
from verification.apps import EVALUATION
from verification.methods import Design, Kind, Scores
from verification.methods.catalogue import DEFAULT_MATCHER, MATCHERS, PROTOCOLS
from verification.methods.rates import Curve
from verification.models import ScoreSet
from verification.wording import describe

KINDS = {kind.name.lower(): kind for kind in Kind}
FORGERIES = ("skilled", "random")  # the harder first
# Past this many signatures only the default matcher runs by itself, so that an upload shows its results soon.
LARGE_STUDY = 5000
_SETS_PER_QUERY = 50

Json = dict[str, Any]


class PaperFigures(TypedDict):
    planes: list[Chart]  # of the first subject; global features first
    averages: list[Chart]  # these are ink


def default_settings(study: Study) -> Json:
    """The design is left for the run to choose, since it follows from the data."""
    return {"matchers": [DEFAULT_MATCHER] if study.signatures.count() > LARGE_STUDY else list(MATCHERS)}


def settings_for(matchers: Sequence[str], design: Design) -> Json:
    return {"matchers": list(matchers)} | {name: v for name, v in asdict(design).items() if name != "seed"}


def start_evaluation(study: Study, matchers: Sequence[str], design: Design, user: User | None) -> Run:
    """An equal evaluation of the same data, finished or under way, is not started again."""
    settings = settings_for(matchers, design)
    current = study.runs.filter(kind=EVALUATION, seed=design.seed, revision=study.revision, erased=False)
    for run in current.filter(state__in=[Run.State.ACTIVE, Run.State.DONE]):
        if run.settings == settings:
            return run
    title = f"Verification: {describe(design)}"
    return start_run(study, EVALUATION, settings, user=user, title=title, seed=design.seed)


@dataclass
class Evaluation:
    """A run whose design is settled. Everything but `design` and `protocol` needs `has_results`."""

    run: Run

    @classmethod
    def latest(cls, study: Study) -> "Evaluation | None":
        run = latest_default_run(study, EVALUATION)
        return cls(run) if run else None

    @property
    def has_results(self) -> bool:
        return self.run.state == Run.State.DONE and not self.run.erased

    @property
    def matchers(self) -> list[str]:
        return self.run.settings["matchers"]

    @property
    def omitted_matchers(self) -> list[str]:
        """The labels of those that a default evaluation left out because the study is large."""
        return [
            one.label for name, one in MATCHERS.items() if self.run.automatic and name not in self.matchers
        ]

    @cached_property
    def design(self) -> Design:
        chosen = {f.name: self.run.settings[f.name] for f in fields(Design) if f.name in self.run.settings}
        return Design(**chosen, seed=self.run.seed)

    @property
    def protocol(self) -> str:
        return describe(self.design)

    @property
    def protocol_description(self) -> str:
        return PROTOCOLS[self.design.protocol].description

    @cached_property
    def subject_ids(self) -> dict[str, int]:
        """By their codes at the time, those who could not be enrolled included."""
        return load_json(self.run, "subject ids")

    @cached_property
    def not_enrolled(self) -> dict[str, str]:
        return load_json(self.run, "not enrolled")

    @cached_property
    def enrolled(self) -> list[str]:
        return load_json(self.run, "enrolled")

    def withdrawn_codes(self) -> set[str]:
        """Of those who took part and have withdrawn since."""
        withdrawn = set(self.run.study.subjects.exclude(withdrawn_at=None).values_list("pk", flat=True))
        return {code for code, pk in self.subject_ids.items() if pk in withdrawn}

    def code_of(self, subject_id: int) -> str | None:
        return next((code for code, pk in self.subject_ids.items() if pk == subject_id), None)

    def headline(self, matcher: str) -> Json:
        """By kind of forgery, the hardest first: the rates of `Rates` without its curve and subjects."""
        rates = self.run.summary.get("rates", {}).get(matcher, {})
        return {kind: rates[kind] for kind in FORGERIES if kind in rates}

    def curves(self, matcher: str) -> dict[str, Curve]:
        stored = load_json(self.run, f"curves/{matcher}")
        return {kind: Curve(**{k: np.array(v) for k, v in points.items()}) for kind, points in stored.items()}

    def subjects(self, matcher: str) -> dict[str, list[Json]]:
        """By kind of forgery, each subject's rates, the worst first."""
        return load_json(self.run, f"subjects/{matcher}")

    def ageing(self, matcher: str) -> Json | None:
        return load_json(self.run, f"ageing/{matcher}")

    def charts(self, name: str) -> list[Chart]:
        return load_json(self.run, f"charts/{name}")

    def paper_figures(self) -> PaperFigures:
        """Of the first two subjects."""
        return load_json(self.run, "paper figures")

    def scores(self, matcher: str) -> Iterator[Scores]:
        """One subject at a time."""
        listed = sorted(self.run.score_sets.filter(matcher=matcher).values_list("subject", "pk"))
        for batch in in_batches((pk for _, pk in listed), _SETS_PER_QUERY):
            found = ScoreSet.objects.in_bulk(batch)
            yield from (found[pk].load() for pk in batch)

    def scores_of(self, code: str | None, matcher: str) -> Scores | None:
        """The protocol's trials of one subject."""
        found = self.run.score_sets.filter(
            study=self.run.study_id, subject=code or "", matcher=matcher
        ).first()
        return found.load().select() if found else None
