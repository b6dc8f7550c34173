"""From scores to the tidy tables that sum up an evaluation."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from sigstudy.pen.walking import natural_order
from verification.methods import ageing_tables
from verification.methods.ageing_tables import Row
from verification.methods.catalogue import FORGERIES, KINDS, POLICIES, Kind, fallback_threshold
from verification.methods.groups import group_rates
from verification.methods.own_matchers import MatcherError
from verification.methods.paired import Difference, differences
from verification.methods.protocols import Design
from verification.methods.rates import Point
from verification.methods.ratios import Ratios, cross_validated, least_cllr
from verification.methods.scores import Scores
from verification.methods.summary import FIXED_FMRS, Rates, error_rates
from verification.methods.template_ages import template_ageing

_OF = ["matcher", "forgeries"]
COLUMNS = {
    "verification_rates": [
        *(*_OF, "protocol", "n_subjects", "n_genuine", "n_forged", "eer", "eer_ci_low", "eer_ci_high"),
        *("threshold", "per_writer_eer"),
        *(f"{name}_at_fmr_{target:g}" for name in ("fnmr", "fmr", "threshold") for target in FIXED_FMRS),
        "n_missing",
    ],
    "verification_subjects": [*_OF, "protocol", "subject", "n_genuine", "n_forged", "eer", "fmr", "fnmr"],
    "verification_groups": [
        *(*_OF, "variable", "level", "n_subjects", "n_genuine", "n_forged", "threshold"),
        *(f"{rate}{end}" for rate in ("fnmr", "fmr") for end in ("", "_ci_low", "_ci_high")),
    ],
    "missing_scores": ["matcher", "subject", "n_missing", "n_scores", "cause"],
    "det": [*_OF, "threshold", "fmr", "fnmr"],
    "calibration": [
        *(*_OF, "n_genuine", "n_forged", "cllr", "cllr_min", "misleading_genuine", "misleading_forged"),
        *("lowest_log10_lr", "highest_log10_lr"),
    ],
    "tippett": [*_OF, "log10_lr", "genuine_at_least", "forged_at_least"],
    **ageing_tables.COLUMNS,
}

Rows = dict[str, list[Row]]  # by table. A column that a row lacks is empty.
Parts = Callable[[], Iterable[Scores]]  # one matcher's, a subject at a time


def summary_tables(
    matcher: str, parts: Parts, design: Design, facts: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """The tables of `COLUMNS`. `parts` is read several times, to keep memory low. Raises MatcherError."""
    rows: Rows = {name: [] for name in COLUMNS} | {"missing_scores": _missing(parts())}
    trials = Scores.combine(part.select() for part in parts())
    if len(trials) and trials.missing == len(trials):
        raise MatcherError(
            f"The matcher {matcher} gave no score at all: {rows['missing_scores'][0]['cause']}."
        )
    for kind in FORGERIES:
        if rates := error_rates(trials, KINDS[kind], design.seed):
            of: Row = {"forgeries": kind, "protocol": design.description}
            if not rows["verification_rates"]:  # the hardest
                rows["verification_groups"] = [
                    of | row for row in group_rates(trials, KINDS[kind], rates.threshold, facts)
                ]
            _add_rates(rows, of, rates)
            if ratios := cross_validated(trials, KINDS[kind]):
                _add_ratios(rows, of, ratios, least_cllr(trials.of(Kind.GENUINE), trials.of(KINDS[kind])))
    del trials
    if design.ageing:
        steps = Scores.combine(part.select(policy) for part in parts() for policy in POLICIES)
        if ageing := template_ageing(steps, fallback_threshold(matcher), design.seed):
            rows |= ageing_tables.ageing_rows(ageing, parts())
    return {name: _frame(rows[name], columns).assign(matcher=matcher) for name, columns in COLUMNS.items()}


def difference_table(parts: Mapping[str, Parts], seed: int) -> pd.DataFrame:
    """`parts` is by matcher."""
    found = differences({name: partial(_trials_in, each) for name, each in parts.items()}, seed)
    return _frame([each._asdict() for each in found], list(Difference._fields))


def _trials_in(parts: Parts) -> Iterable[Scores]:
    return (part.select() for part in parts())


def not_enrolled_table(reasons: Mapping[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        sorted(reasons.items(), key=lambda row: natural_order(row[0])), columns=["subject", "reason"]
    )


def joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Empty ones would blur the columns' types."""
    listed = list(tables)
    return pd.concat([table for table in listed if len(table)] or listed[:1], ignore_index=True)


def _missing(parts: Iterable[Scores]) -> list[Row]:
    """Template ageing's scores count too."""
    found: dict[str, tuple[int, int, dict[str, None]]] = {}
    for part in filter(len, parts):
        missing, scores, causes = found.get(subject := part.templates[0].subject, (0, 0, {}))
        causes |= dict.fromkeys(map(": ".join, part.notes.get("causes", [])))
        found[subject] = missing + part.missing, scores + len(part), causes
    return [
        {"subject": subject, "n_missing": missing, "n_scores": scores, "cause": "; ".join(causes)}
        for subject, (missing, scores, causes) in found.items()
        if missing
    ]


def _add_rates(rows: Rows, of: Row, rates: Rates) -> None:
    names = "n_genuine", "n_forged", "n_missing", "eer", "threshold", "per_writer_eer"
    row = of | {name: getattr(rates, name) for name in names}
    row["n_subjects"] = sum(each.n_forged > 0 for each in rates.subjects)
    for target, point in rates.at_fmr.items():
        row |= {f"{name}_at_fmr_{target:g}": value for name, value in point._asdict().items()}
    rows["verification_rates"].append(
        row | dict(zip(("eer_ci_low", "eer_ci_high"), rates.interval or (), strict=False))
    )
    worst_first = sorted(
        rates.subjects, key=lambda s: (-(s.fnmr or 0) - (s.fmr or 0), natural_order(s.subject))
    )
    rows["verification_subjects"] += [of | vars(subject) for subject in worst_first]
    points = map(Point, rates.curve.thresholds, rates.curve.fmr, rates.curve.fnmr)
    rows["det"] += [of | point._asdict() for point in points]


def _add_ratios(rows: Rows, of: Row, ratios: Ratios, least: float) -> None:
    counts: Row = {"n_genuine": len(ratios.genuine), "n_forged": len(ratios.forged)}
    costs = {"cllr": ratios.cllr, "cllr_min": least}
    misleading = {
        "misleading_genuine": np.mean(ratios.genuine < 0),
        "misleading_forged": np.mean(ratios.forged > 0),
    }
    bounds = {"lowest_log10_lr": min(map(np.min, ratios)), "highest_log10_lr": max(map(np.max, ratios))}
    rows["calibration"].append(of | counts | costs | misleading | bounds)
    rows["tippett"] += [
        of | dict(zip(COLUMNS["tippett"][2:], point, strict=True)) for point in ratios.tippett()
    ]


def _frame(rows: list[Row], columns: list[str]) -> pd.DataFrame:
    """A column that holds nothing but None is one of missing numbers."""
    table = pd.DataFrame(rows, columns=columns)
    return table.astype({name: float for name in columns if rows and table[name].isna().all()})
