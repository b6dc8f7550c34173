"""How templates age, after Galbally, Martinez-Diaz and Fierrez (PLoS ONE, 2013)."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np

from verification.methods.catalogue import POLICIES, Kind
from verification.methods.rates import Curve, curve, eer_interval
from verification.methods.scores import Scores

QUANTILES = (5, 25, 50, 75, 95)  # per cent
_CURVE_POINTS = 100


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
    n_missing: int = 0  # scores, which count as rejections
    curve: Curve | None = None


@dataclass(frozen=True)
class SubjectAgeing:
    """A subject's mean genuine score against the fixed template, session by session."""

    subject: str
    steps: list[int]
    days: list[float | None]
    mean_scores: list[float]
    spreads: list[float | None]  # the standard deviations of those scores

    @property
    def change(self) -> float:
        """From the first tested session to the last. Negative: the template has aged."""
        return self.mean_scores[-1] - self.mean_scores[0]

    @property
    def change_in_sd(self) -> float | None:
        """Over the subject's own spread within a session, so that matchers can be compared."""
        known = [spread**2 for spread in self.spreads if spread]
        return self.change / float(np.sqrt(np.mean(known))) if known else None

    @property
    def sd_ratio(self) -> float | None:
        """The last session's spread over the first's. Above 1, the signature has become less steady."""
        first, last = self.spreads[0], self.spreads[-1]
        return last / first if first and last is not None else None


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
    if not any(template.step for template in fixed.templates) or not len(fixed.known(Kind.GENUINE)):
        return None
    kind, (first, threshold) = fixed.hardest_forgeries, frozen_threshold(fixed, fallback_threshold)
    parts = (part for policy in POLICIES for part in scores.select(policy).by_step())
    results = [_step(part, kind, threshold, seed) for part in parts if len(part.of(Kind.GENUINE))]
    return TemplateAgeing(kind, threshold, first, results, _subjects(fixed))


def frozen_threshold(fixed: Scores, fallback: float | None) -> tuple[int, float]:
    """The step, and its threshold. Without forgeries or a fallback, it rejects 5% of the genuine scores."""
    tested = Counter(template.step for template in fixed.templates)
    first = min(step for step, count in tested.items() if 2 * count >= max(tested.values()))
    kind, earliest = fixed.hardest_forgeries, fixed.select("fixed", first)
    if kind and len(earliest.of(kind)) and len(earliest.of(Kind.GENUINE)):
        return first, curve(earliest.of(Kind.GENUINE), earliest.of(kind)).equal_error.threshold
    return first, float(np.quantile(fixed.known(Kind.GENUINE), 0.05)) if fallback is None else fallback


def _step(scores: Scores, kind: Kind | None, threshold: float, seed: int) -> Step:
    genuine = scores.of(Kind.GENUINE)
    subjects = [own for own in scores.by_subject.values() if len(own.of(Kind.GENUINE))]
    own_genuine = [own.of(Kind.GENUINE) for own in subjects]
    days = [template.days for template in scores.templates if template.days is not None]
    known = [found for own in subjects if len(found := own.known(Kind.GENUINE))] or [np.array([np.nan])]
    fmr = eer = interval = whole = None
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
        mean_score=float(np.mean([own.mean() for own in known])),
        quantiles=tuple(np.percentile(np.concatenate(known), QUANTILES).tolist()),
        fnmr=float(np.mean(genuine < threshold)),
        fmr=fmr,
        eer=eer,
        interval=interval,
        n_missing=scores.missing,
        curve=whole and whole.thinned(_CURVE_POINTS),
    )


def _subjects(fixed: Scores) -> list[SubjectAgeing]:
    genuine = fixed.rows[(fixed.rows["kind"] == Kind.GENUINE) & ~np.isnan(fixed.rows["score"])]
    places, scores, size = genuine["template"], genuine["score"], len(fixed.templates)
    counts = np.bincount(places, minlength=size)
    means = np.bincount(places, scores, size) / counts.clip(1)
    spreads = np.sqrt(np.bincount(places, (scores - means[places]) ** 2, size) / (counts - 1).clip(1))
    sessions = defaultdict(list)
    for template, count, mean, spread in zip(
        fixed.templates, counts, means.tolist(), spreads.tolist(), strict=True
    ):
        if count:
            sessions[template.subject].append(
                (template.step, template.days, mean, spread if count > 1 else None)
            )
    subjects = [
        SubjectAgeing(subject, *map(list, zip(*rows, strict=True)))
        for subject, rows in sessions.items()
        if len(rows) > 1
    ]
    return sorted(subjects, key=lambda subject: subject.change)
