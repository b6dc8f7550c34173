"""Does a person's fall in score go with the drift of their measures?"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from verification.methods.catalogue import Kind
from verification.methods.scores import Scores

FEWEST_SUBJECTS = 5
CHANGES = ["matcher", "subject", "parameter", "score_change", "change"]
TESTS = ["matcher", "parameter", "drift", "n", "estimate", "ci_low", "ci_high", "p", "p_adjusted"]


def drift_tables(
    matcher: str, parts: Iterable[Scores], measures: pd.DataFrame | None
) -> dict[str, pd.DataFrame]:
    """`measures` has an `id` and a column for each. Changes are from the first tested session to the last."""
    rows = (
        [] if measures is None else _changes(matcher, parts, measures.set_index("id").select_dtypes("number"))
    )
    changes = pd.DataFrame(rows, columns=CHANGES)
    tests = pd.DataFrame(
        [
            (matcher, parameter, drift, *found)
            for parameter, own in changes.groupby("parameter", sort=False)
            for drift, values in (("size", own.change.abs()), ("signed", own.change))
            if (found := _correlation(-own.score_change, values))
        ],
        columns=TESTS[:-1],
    )
    return {
        "template_ageing_drift": tests.assign(p_adjusted=_adjusted(tests.p)),
        "template_ageing_drift_subjects": changes,
    }


def _changes(matcher: str, parts: Iterable[Scores], measures: pd.DataFrame) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = []
    for fixed in (part.select("fixed") for part in parts):
        scored = fixed.rows[(fixed.rows["kind"] == Kind.GENUINE) & np.isfinite(fixed.rows["score"])]
        if len(scored) and np.ptp(scored["template"]):
            first, last = (scored[scored["template"] == scored["template"][end]] for end in (0, -1))
            before, after = (measures.reindex(each["questioned"]).mean() for each in (first, last))
            who, fall = fixed.templates[0].subject, float(last["score"].mean() - first["score"].mean())
            rows += [(matcher, who, name, fall, change) for name, change in (after - before).dropna().items()]
    return rows


def _correlation(fall: pd.Series, change: pd.Series) -> tuple[int, float, float, float, float] | None:
    """Spearman's, with Bonett and Wright's interval and the test that matches it."""
    from scipy.special import ndtr

    if (n := len(fall)) < FEWEST_SUBJECTS or fall.nunique() < 2 or change.nunique() < 2:
        return None
    rho = float(np.corrcoef(fall.rank(), change.rank())[0, 1])
    most = 1 - 1 / n**2  # a perfect order among a few is no certainty
    z, error = np.arctanh(np.clip(rho, -most, most)), np.sqrt((1 + rho**2 / 2) / (n - 3))
    low, high = np.tanh([z - 1.96 * error, z + 1.96 * error])
    return n, rho, min(float(low), rho), max(float(high), rho), float(2 * ndtr(-abs(z) / error))


def _adjusted(p: pd.Series) -> np.ndarray:
    from statsmodels.stats.multitest import multipletests

    return multipletests(p, method="holm")[1] if len(p) else np.empty(0)
