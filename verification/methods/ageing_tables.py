"""From the scores of template ageing to its tidy tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import stdtrit

from verification.methods.scores import Scores
from verification.methods.template_ages import QUANTILES, TemplateAgeing

Row = dict[str, object]

_OF = ["matcher", "forgeries"]
COLUMNS = {
    "template_ageing": [
        *(*_OF, "template", "sessions_since_enrolment", "days", "n_subjects", "n_genuine", "mean_score"),
        *("threshold", "fnmr", "fmr", "eer", "eer_ci_low", "eer_ci_high", "frozen_at"),
        *(*(f"score_p{share}" for share in QUANTILES), "n_missing"),
    ],
    "template_ageing_subjects": [
        "matcher",
        "subject",
        "sessions_since_enrolment",
        "days",
        "mean_score",
        "sd_score",
    ],
    "template_ageing_det": [*_OF, "sessions_since_enrolment", "days", "threshold", "fmr", "fnmr"],
    "template_ageing_ranks": ["matcher", "subject", "rank", "score_change", "change_in_sd", "sd_ratio"],
    "template_ageing_components": [
        "matcher",
        "component",
        "n",
        "estimate",
        "ci_low",
        "ci_high",
        "effect_size",
    ],
}


def ageing_rows(ageing: TemplateAgeing, parts: Iterable[Scores]) -> dict[str, list[Row]]:
    """By table, without the matcher."""
    of = {"forgeries": ageing.kind.name.lower() if ageing.kind else "", "frozen_at": ageing.frozen_at}
    steps, points = [], []
    for step in ageing.steps:
        when = of | {"sessions_since_enrolment": step.step, "days": step.days}
        row = vars(step) | when | {"template": step.policy, "threshold": ageing.threshold}
        row |= {f"score_p{share}": score for share, score in zip(QUANTILES, step.quantiles, strict=True)}
        steps.append(row | dict(zip(("eer_ci_low", "eer_ci_high"), step.interval or (), strict=False)))
        if step.curve and step.policy == "fixed":
            along = zip(step.curve.thresholds, step.curve.fmr, step.curve.fnmr, strict=True)
            points += [when | {"threshold": at, "fmr": fmr, "fnmr": fnmr} for at, fmr, fnmr in along]
    sessions: list[Row] = [
        {
            "subject": own.subject,
            "sessions_since_enrolment": since,
            "days": days,
            "mean_score": mean,
            "sd_score": sd,
        }
        for own in ageing.subjects
        for since, days, mean, sd in zip(own.steps, own.days, own.mean_scores, own.spreads, strict=True)
    ]
    ranks: list[Row] = [
        {"subject": own.subject, "rank": rank, "score_change": own.change}
        | {"change_in_sd": own.change_in_sd, "sd_ratio": own.sd_ratio}
        for rank, own in enumerate(ageing.subjects, 1)
    ]
    components = sorted(_components(parts), key=lambda row: row["estimate"])  # type: ignore[arg-type, return-value]
    return dict(zip(COLUMNS, [steps, sessions, points, ranks, components], strict=True))


def _components(parts: Iterable[Scores]) -> Iterator[Row]:
    """Each one's mean change over the subjects, from their first tested session to their last."""
    changes = defaultdict(list)
    for part in parts:
        for name, first, last in part.notes.get("components", []):
            changes[name].append(last - first)
    for name, own in changes.items():
        n, mean = len(own), float(np.mean(own))
        row: Row = {"component": name, "n": n, "estimate": mean}
        if n > 1 and (spread := float(np.std(own, ddof=1))):
            margin = stdtrit(n - 1, 0.975) * spread / np.sqrt(n)
            row |= {"ci_low": mean - margin, "ci_high": mean + margin, "effect_size": mean / spread}
        yield row
