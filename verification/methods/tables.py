"""From scores to the tidy tables of an evaluation."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from sigstudy.pen.walking import natural_order
from verification.methods.catalogue import FORGERIES, KINDS, MATCHERS, POLICIES, Kind
from verification.methods.protocols import Design
from verification.methods.rates import Point
from verification.methods.scores import Scores
from verification.methods.summary import FIXED_FMRS, Rates, error_rates
from verification.methods.template_ages import QUANTILES, TemplateAgeing, template_ageing

_OF = ["matcher", "forgeries"]
_EER = ["eer", "eer_ci_low", "eer_ci_high"]
COLUMNS = {
    "verification_rates": [
        *(*_OF, "protocol", "n_subjects", "n_genuine", "n_forged", *_EER, "threshold", "per_writer_eer"),
        *(f"{name}_at_fmr_{target:g}" for name in ("fnmr", "fmr", "threshold") for target in FIXED_FMRS),
    ],
    "verification_subjects": [*_OF, "protocol", "subject", "n_genuine", "n_forged", "eer", "fmr", "fnmr"],
    "det": [*_OF, "threshold", "fmr", "fnmr"],
    "template_ageing": [
        *(*_OF, "template", "sessions_since_enrolment", "days", "n_subjects", "n_genuine", "mean_score"),
        *("threshold", "fnmr", "fmr", *_EER, "frozen_at", *(f"score_p{share}" for share in QUANTILES)),
    ],
    "template_ageing_subjects": ["matcher", "subject", "sessions_since_enrolment", "days", "mean_score"],
}

Row = dict[str, object]  # by column; one that it lacks is empty
Rows = dict[str, list[Row]]  # by table


def summary_tables(
    matcher: str, parts: Callable[[], Iterable[Scores]], design: Design
) -> dict[str, pd.DataFrame]:
    """The tables of `COLUMNS`. `parts` gives each subject's scores, and is read twice to keep memory low."""
    rows: Rows = {name: [] for name in COLUMNS}
    trials = Scores.combine(part.select() for part in parts())
    for kind in FORGERIES:
        if rates := error_rates(trials, KINDS[kind], design.seed):
            _add_rates(rows, {"matcher": matcher, "forgeries": kind, "protocol": design.description}, rates)
    del trials
    if design.ageing:
        steps = Scores.combine(part.select(policy) for part in parts() for policy in POLICIES)
        if ageing := template_ageing(steps, MATCHERS[matcher].threshold, design.seed):
            _add_ageing(rows, matcher, ageing)
    return {name: _frame(rows[name], columns) for name, columns in COLUMNS.items()}


def score_table(matcher: str, trials: Scores, files: Mapping[int, str]) -> pd.DataFrame:
    """`files` names the signatures by id."""
    of_row = trials.rows["template"]
    return pd.DataFrame(
        {
            "matcher": matcher,
            "trial": np.array([each.trial for each in trials.templates], int)[of_row],
            "subject": np.array([each.subject for each in trials.templates], object)[of_row],
            "file": [files[id] for id in trials.rows["questioned"].tolist()],
            "kind": np.array([kind.name.lower() for kind in Kind], object)[trials.rows["kind"]],
            "score": trials.rows["score"],
        }
    )


def reference_table(trials: Scores, files: Mapping[int, str]) -> pd.DataFrame:
    rows = [(each.trial, each.subject, files[id]) for each in trials.templates for id in each.references]
    return pd.DataFrame(rows, columns=["trial", "subject", "file"])


def not_enrolled_table(reasons: Mapping[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        sorted(reasons.items(), key=lambda row: natural_order(row[0])), columns=["subject", "reason"]
    )


def joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Empty ones would blur the columns' types."""
    listed = list(tables)
    return pd.concat([table for table in listed if len(table)] or listed[:1], ignore_index=True)


def _add_rates(rows: Rows, of: Row, rates: Rates) -> None:
    row = of | {
        name: getattr(rates, name) for name in ("n_genuine", "n_forged", "eer", "threshold", "per_writer_eer")
    }
    row["n_subjects"] = sum(each.n_forged > 0 for each in rates.subjects)
    for target, point in rates.at_fmr.items():
        row |= {f"{name}_at_fmr_{target:g}": value for name, value in point._asdict().items()}
    rows["verification_rates"].append(row | _interval(rates.interval))
    worst_first = sorted(rates.subjects, key=lambda s: (-s.fnmr - (s.fmr or 0), natural_order(s.subject)))
    rows["verification_subjects"] += [of | vars(subject) for subject in worst_first]
    points = map(Point, rates.curve.thresholds, rates.curve.fmr, rates.curve.fnmr)
    rows["det"] += [of | point._asdict() for point in points]


def _add_ageing(rows: Rows, matcher: str, ageing: TemplateAgeing) -> None:
    of = {"matcher": matcher, "forgeries": ageing.kind.name.lower() if ageing.kind else ""}
    for step in ageing.steps:
        row = of | vars(step) | {"template": step.policy, "sessions_since_enrolment": step.step}
        row |= {f"score_p{share}": score for share, score in zip(QUANTILES, step.quantiles, strict=True)}
        row |= {"threshold": ageing.threshold, "frozen_at": ageing.frozen_at}
        rows["template_ageing"].append(row | _interval(step.interval))
    rows["template_ageing_subjects"] += [
        {
            "matcher": matcher,
            "subject": own.subject,
            "sessions_since_enrolment": since,
            "days": days,
            "mean_score": mean,
        }
        for own in ageing.subjects
        for since, days, mean in zip(own.steps, own.days, own.mean_scores, strict=True)
    ]


def _interval(ends: tuple[float, float] | None) -> Row:
    return {"eer_ci_low": ends[0], "eer_ci_high": ends[1]} if ends else {}


def _frame(rows: list[Row], columns: list[str]) -> pd.DataFrame:
    """A column that holds nothing but None is one of missing numbers."""
    table = pd.DataFrame(rows, columns=columns)
    return table.astype({name: float for name in columns if rows and table[name].isna().all()})
