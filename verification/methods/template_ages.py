"""How templates age, after Galbally, Martinez-Diaz and Fierrez (PLoS ONE, 2013)."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np

from verification.methods.catalogue import POLICIES, Kind
from verification.methods.rates import curve, eer_interval
from verification.methods.scores import Scores

QUANTILES = (5, 25, 50, 75, 95)  # per cent


@dataclass(frozen=True)
class Step:
    """One policy at one session. The rates against forgeries are None where there are no forgeries."""

    policy: str
    step: int  # sessions since enrolment; 0 is the rest of the enrolment session
    days: float | None  # the subjects' median; None where sessions have no dates
    n_subjects: int
    n_genuine: int
    mean_score: float  # the mean of the subjects' mean genuine scores
    quantiles: tuple[float, ...]  # of the genuine scores, at QUANTILES
    fnmr: float  # at the frozen threshold
    fmr: float | None
    eer: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class SubjectAgeing:
    """A subject's mean genuine score against the fixed template, session by session."""

    subject: str
    steps: list[int]
    days: list[float | None]
    mean_scores: list[float]

    @property
    def change(self) -> float:
        """From the first tested session to the last. Negative: the template has aged."""
        return self.mean_scores[-1] - self.mean_scores[0]


@dataclass(frozen=True)
class TemplateAgeing:
    kind: Kind | None  # the forgeries behind the EERs and the threshold
    threshold: float
    frozen_at: int  # the step whose equal error gave the threshold
    steps: list[Step]
    subjects: list[SubjectAgeing]  # those tested in two sessions or more; who ages most comes first


def template_ageing(scores: Scores, fallback_threshold: float | None, seed: int = 0) -> TemplateAgeing | None:
    """The threshold is frozen at the equal error of the first well-attended session, or else at the fallback.

    None unless the design asked for ageing and someone was tested in a session after enrolment.
    """
    fixed = scores.select("fixed")
    tested = Counter(template.step for template in fixed.templates)
    steps = sorted(tested)
    if not any(steps):
        return None
    fullest = max(tested.values())
    first = next(step for step in steps if 2 * tested[step] >= fullest)
    kind, earliest = fixed.hardest_forgeries, fixed.select("fixed", first)
    threshold = (
        float(np.quantile(earliest.of(Kind.GENUINE), 0.05))
        if fallback_threshold is None
        else fallback_threshold
    )
    if kind and len(earliest.of(kind)) and len(earliest.of(Kind.GENUINE)):
        threshold = curve(earliest.of(Kind.GENUINE), earliest.of(kind)).equal_error.threshold
    parts = (part for policy in POLICIES for part in scores.select(policy).by_step())
    results = [_step(part, kind, threshold, seed) for part in parts if len(part.of(Kind.GENUINE))]
    return TemplateAgeing(kind, threshold, first, results, _subjects(fixed))


def _step(scores: Scores, kind: Kind | None, threshold: float, seed: int) -> Step:
    genuine = scores.of(Kind.GENUINE)
    subjects = [own for own in scores.by_subject.values() if len(own.of(Kind.GENUINE))]
    own_genuine = [own.of(Kind.GENUINE) for own in subjects]
    days = [template.days for template in scores.templates if template.days is not None]
    fmr = eer = interval = None
    if kind and len(forged := scores.of(kind)):
        whole = curve(genuine, forged)
        fmr, eer = float(np.mean(forged >= threshold)), whole.eer
        interval = eer_interval(
            own_genuine, [own.of(kind) for own in subjects], whole.thinned().thresholds, seed
        )
    return Step(
        policy=scores.templates[0].policy,
        step=scores.templates[0].step,
        days=median(days) if days else None,
        n_subjects=len(subjects),
        n_genuine=len(genuine),
        mean_score=float(np.mean([own.mean() for own in own_genuine])),
        quantiles=tuple(np.percentile(genuine, QUANTILES).tolist()),
        fnmr=float(np.mean(genuine < threshold)),
        fmr=fmr,
        eer=eer,
        interval=interval,
    )


def _subjects(fixed: Scores) -> list[SubjectAgeing]:
    genuine = fixed.rows[fixed.rows["kind"] == Kind.GENUINE]
    counts = np.bincount(genuine["template"], minlength=len(fixed.templates))
    sums = np.bincount(genuine["template"], genuine["score"], len(fixed.templates))
    sessions = defaultdict(list)
    for template, total, count in zip(fixed.templates, sums, counts, strict=True):
        if count:
            sessions[template.subject].append((template.step, template.days, float(total / count)))
    subjects = [
        SubjectAgeing(subject, *map(list, zip(*rows, strict=True)))
        for subject, rows in sessions.items()
        if len(rows) > 1
    ]
    return sorted(subjects, key=lambda subject: subject.change)
