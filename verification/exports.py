"""An evaluation as tidy tables, and as score files for pyeer."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sigstudy.results.tables import Column, Table, TextFile
from sigstudy.studies.models import StoredSignature, Study
from verification.methods import Kind, Scores
from verification.methods.catalogue import MATCHERS, SCORE_DIRECTION
from verification.methods.summary import FIXED_FMRS
from verification.results import KINDS, Evaluation

Rows = Iterator[tuple[Any, ...]]

_MATCHER = Column("matcher", f"One of {', '.join(MATCHERS)}.")
_SUBJECT = Column("subject", "The subject whose references were used.")
_FORGERIES = Column(
    "forgeries", "skilled: imitations of the subject; random: other subjects' own signatures."
)
_PROTOCOL = Column("protocol", "How references and tests were chosen.")
_COUNTS = [Column("n_genuine", "Genuine scores."), Column("n_forged", "Forgery scores.")]
_EER = [
    Column("eer", "Equal error rate with one threshold for all subjects.", "fraction"),
    Column("eer_ci_low", "Lower end of its 95% interval, from resampling subjects.", "fraction"),
    Column("eer_ci_high", "Upper end of that interval.", "fraction"),
]
_STEP = Column("sessions_since_enrolment", "0 is the rest of the enrolment session.")
_RATES = [
    *(_MATCHER, _FORGERIES, _PROTOCOL),
    Column("n_subjects", "Subjects with such forgeries."),
    *(_COUNTS + _EER),
    Column("threshold", "The score at the equal error."),
    Column("per_writer_eer", "Mean EER with each subject's best threshold, chosen afterwards.", "fraction"),
    *(
        Column(f"fnmr_at_fmr_{f:g}", f"FNMR where FMR is at most {f:g}; empty if unmeasurable.", "fraction")
        for f in FIXED_FMRS
    ),
]
_SUBJECTS = [
    *(_MATCHER, _FORGERIES, _PROTOCOL, _SUBJECT, *_COUNTS),
    Column("eer", "Equal error rate at the subject's own threshold.", "fraction"),
    Column("fmr", "Forgeries accepted at the common threshold.", "fraction"),
    Column("fnmr", "Genuine signatures rejected at the common threshold.", "fraction"),
]
_SCORES = [
    *(_MATCHER, Column("trial", "The draw of references, from 1."), _SUBJECT),
    Column("file", "The questioned signature; empty if it has since been removed."),
    Column("kind", "genuine, skilled or random."),
    Column("score", SCORE_DIRECTION),
]
_AGEING = [
    *(_MATCHER, _FORGERIES, Column("template", "fixed, growing or sliding."), _STEP),
    Column("days", "The subjects' median time since enrolment.", "days"),
    *(Column("n_subjects", "Subjects tested."), _COUNTS[0]),
    Column("mean_score", "Mean of the subjects' mean genuine scores."),
    Column("threshold", "Frozen at the equal error of the first well-attended session."),
    Column("fnmr", "Genuine signatures rejected at that threshold.", "fraction"),
    Column("fmr", "Forgeries accepted at that threshold.", "fraction"),
    *_EER,
]
_AGEING_SUBJECTS = [
    *(_MATCHER, _SUBJECT, _STEP, Column("days", "Time since enrolment.", "days")),
    Column("mean_score", "Mean genuine score against the fixed template."),
]


def study_files(study: Study, with_ink: bool) -> Iterator[Table | TextFile]:
    if evaluation := Evaluation.latest(study):
        yield from evaluation_files(evaluation)


def evaluation_files(evaluation: Evaluation) -> Iterator[Table | TextFile]:
    export = _Export(evaluation)
    yield Table("verification_rates.csv", "Error rates of each matcher.", _RATES, export.rates())
    yield Table("verification_subjects.csv", "Each subject's error rates.", _SUBJECTS, export.subjects())
    yield Table(
        "verification_not_enrolled.csv",
        "Subjects who could not be enrolled.",
        [Column("subject", "The subject's code."), Column("reason", "Why not.")],
        (row for row in evaluation.not_enrolled.items() if row[0] not in export.withdrawn),
    )
    yield Table("scores.csv", f"Every score of the {evaluation.protocol}.", _SCORES, export.scores())
    yield Table("template_ageing.csv", "Error rates by time since enrolment.", _AGEING, export.ageing())
    yield Table(
        "template_ageing_subjects.csv",
        "Each subject's scores by session.",
        _AGEING_SUBJECTS,
        export.trajectories(),
    )
    for matcher in evaluation.matchers:
        for kind in ("genuine", *evaluation.headline(matcher)):
            description = f"The {kind} scores of {matcher}, one a line, for pyeer. {SCORE_DIRECTION}"
            yield TextFile(f"pyeer_{matcher}_{kind}.txt", description, export.lines(matcher, KINDS[kind]))


class _Export:
    """Rows without the subjects who have withdrawn since the run, whether as targets or as impostors."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.withdrawn = evaluation, evaluation.withdrawn_codes()
        withheld = evaluation.run.study.signatures.filter(session__subject__withdrawn_at__isnull=False)
        self.withheld = set(withheld.values_list("pk", flat=True))

    def rates(self) -> Rows:
        for matcher in self.evaluation.matchers:
            for kind, r in self.evaluation.headline(matcher).items():
                fnmrs = {point["target"]: point["fnmr"] for point in r["at_fmr"]}
                yield (
                    *(matcher, kind, self.evaluation.protocol, r["subjects"], r["n_genuine"], r["n_forged"]),
                    *(r["eer"], *(r["interval"] or (None, None)), r["threshold"], r["per_writer_eer"]),
                    *map(fnmrs.get, FIXED_FMRS),
                )

    def subjects(self) -> Rows:
        for matcher in self.evaluation.matchers:
            for kind, rows in self.evaluation.subjects(matcher).items():
                for row in rows:
                    if row["subject"] not in self.withdrawn:
                        yield matcher, kind, self.evaluation.protocol, *(row[c.name] for c in _SUBJECTS[3:])

    def scores(self) -> Rows:
        names = {kind: name for name, kind in KINDS.items()}
        for matcher in self.evaluation.matchers:
            for part in self._parts(matcher):
                ids = np.unique(part.rows["questioned"]).tolist()
                files = dict(StoredSignature.objects.filter(pk__in=ids).values_list("pk", "file"))
                for template, pk, kind, score in part:
                    yield matcher, template.trial, template.subject, files.get(pk), names[kind], score

    def lines(self, matcher: str, kind: Kind) -> Iterator[str]:
        for part in self._parts(matcher):
            if scores := part.of(kind).tolist():
                yield "\n".join(map(repr, scores))

    def ageing(self) -> Rows:
        for matcher in self.evaluation.matchers:
            ageing = self.evaluation.ageing(matcher) or {"steps": []}
            for step in ageing["steps"]:
                described = (
                    step[k] for k in ("policy", "step", "days", "n_subjects", "n_genuine", "mean_score")
                )
                rates = step["fnmr"], step["fmr"], step["eer"], *(step["interval"] or (None, None))
                yield matcher, ageing["kind"], *described, ageing["threshold"], *rates

    def trajectories(self) -> Rows:
        for matcher in self.evaluation.matchers:
            for own in (self.evaluation.ageing(matcher) or {"subjects": []})["subjects"]:
                if own["subject"] not in self.withdrawn:
                    for row in zip(own["steps"], own["days"], own["mean_scores"], strict=True):
                        yield matcher, own["subject"], *row

    def _parts(self, matcher: str) -> Iterator[Scores]:
        return (part.select().without_signatures(self.withheld) for part in self.evaluation.scores(matcher))
