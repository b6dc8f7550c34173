"""For whom does it fail? Error rates at the common threshold, by any fact of a subject or a session."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import betaincinv, stdtrit

from sigstudy.pen.signature import Floats
from sigstudy.pen.variables import Variable
from sigstudy.pen.walking import natural_order
from verification.methods.catalogue import FACTS, Kind
from verification.methods.scores import Scores

UNKNOWN = "(not given)"
MOST_LEVELS = 20
_AGES = (25, 45, 65, 75)
# A writer's errors come together, so all their scores say no more than this many independent ones would.
_WORTH_OF_A_SUBJECT = 6


def facts_of(table: pd.DataFrame, variables: Iterable[Variable]) -> pd.DataFrame:
    """The columns of a dataset's table that `group_rates` needs."""
    names = [*FACTS, *(each.name for each in variables if each.kind.analysable)]
    return table[["id", "subject", "session", *names]].set_index("id")


def group_rates(
    trials: Scores, kind: Kind, threshold: float, facts: pd.DataFrame
) -> Iterator[dict[str, object]]:
    """A genuine signature counts by its own session, and a forgery by that of the last reference."""
    sessions = facts.drop_duplicates(["subject", "session"])
    session_of = facts.groupby(["subject", "session"], sort=False).ngroup()
    rows, owners = trials.rows, pd.factorize(np.array([each.subject for each in trials.templates]))[0]
    last_references = np.array([each.references[-1] for each in trials.templates])
    counts = {}
    for rate, own in ("fnmr", rows[rows["kind"] == Kind.GENUINE]), ("fmr", rows[rows["kind"] == kind]):
        by = own["questioned"] if rate == "fnmr" else last_references[own["template"]]
        scored = {"owner": owners[own["template"]], "session": session_of.reindex(by).to_numpy()}
        wrong = (own["score"] >= threshold) == (rate == "fmr")
        counts[rate] = pd.Series(wrong).groupby([*scored.values()]).agg(["sum", "size"])
    taking_part = np.unique(np.concatenate([each.index.get_level_values(1) for each in counts.values()]))
    for name in facts.columns[2:]:
        if not (levels := _levels(name, sessions[name].iloc[taking_part])):
            continue
        level_of = np.full(len(sessions), -1)
        level_of[taking_part], labels = levels
        for place, label in enumerate(labels):
            row: dict[str, object] = {"variable": name, "level": label, "threshold": threshold}
            subjects = set[int]()
            for rate, each in counts.items():
                chosen = level_of[each.index.get_level_values(1)] == place
                people, person = np.unique(each.index.get_level_values(0)[chosen], return_inverse=True)
                errors, totals = (np.bincount(person, column[chosen]) for column in each.to_numpy().T)
                subjects.update(people.tolist())
                row["n_genuine" if rate == "fnmr" else "n_forged"] = int(totals.sum())
                if len(people):
                    low, high = share_interval(errors, totals)
                    row |= {rate: errors.sum() / totals.sum(), f"{rate}_ci_low": low, f"{rate}_ci_high": high}
            yield row | {"n_subjects": len(subjects)}


def _levels(name: str, values: pd.Series) -> tuple[np.ndarray, list[str]] | None:
    """Each value's place among the labels. None unless there are from 2 to MOST_LEVELS."""
    if pd.api.types.is_numeric_dtype(values):
        named, order = _bands(name, values.to_numpy(float))
    else:
        named = values.fillna("").to_numpy(object)
        order = sorted(set(named) - {""}, key=natural_order)
    if not 2 <= len(order := [label for label in order if label in set(named)]) <= MOST_LEVELS:
        return None
    places = pd.Index([*order, ""]).get_indexer(named)
    return places, order + [UNKNOWN] * bool((places == len(order)).any())


def _bands(name: str, values: Floats) -> tuple[np.ndarray, list[str]]:
    """Usual bands of age; a code's few values as they are; otherwise thirds."""
    values = np.floor(values) if name == "age" else np.char.mod("%.12g", values).astype(float)  # as labelled
    known = np.isfinite(values)
    distinct = np.unique(values[known])
    if len(distinct) < 2:
        return np.full(len(values), ""), []
    if name != "age" and len(distinct) <= 6:
        cuts, labels = distinct[1:], [f"{each:.12g}" for each in distinct]
    else:
        usual = name == "age" and np.ptp(np.digitize(distinct, _AGES)) > 0
        thirds = np.quantile(values[known], [1 / 3, 2 / 3], method="higher")
        cuts = np.array(_AGES) if usual else np.unique(thirds.clip(distinct[1]))
        between = (f"{low:.12g} to under {high:.12g}" for low, high in pairwise(cuts))
        labels = [f"under {cuts[0]:.12g}", *between, f"{cuts[-1]:.12g} or more"]
    return np.where(known, np.array(labels)[np.digitize(values, cuts)], ""), labels


def share_interval(errors: np.ndarray, totals: np.ndarray) -> tuple[float, float] | tuple[None, None]:
    """95%, from subjects' counts: Clopper and Pearson's at the effective size (Korn and Graubard, 1998)."""
    subjects, whole = len(totals), totals.sum()
    if subjects < 2:
        return None, None
    share = errors.sum() / whole
    variance = subjects / (subjects - 1) * np.sum((errors - share * totals) ** 2) / whole**2
    # The variance is itself an estimate, from few subjects.
    seen = (
        share * (1 - share) / variance * (1.96 / stdtrit(subjects - 1, 0.975)) ** 2
        if variance > 0
        else np.inf
    )
    size = min(seen, _WORTH_OF_A_SUBJECT * subjects, whole)
    wrong, right = share * size, (1 - share) * size
    low = betaincinv(wrong, right + 1, 0.025) if wrong else 0.0
    return float(low), float(betaincinv(wrong + 1, right, 0.975) if right else 1.0)
