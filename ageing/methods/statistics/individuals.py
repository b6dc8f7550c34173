"""Who changes: each subject's own slope, held against the noise of their own sessions."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ageing.methods.parameters import PARAMETERS
from ageing.methods.statistics.angles import ANGLES, deviations, keys_in
from ageing.methods.statistics.covariates import subjects_of, time_of
from ageing.methods.statistics.drift import trajectories
from ageing.methods.statistics.inference import NEGLIGIBLE, Floats, critical_t
from ageing.methods.statistics.options import MIN_PER_GROUP
from ageing.methods.statistics.regression import Labels

COLUMNS = [
    "parameter",
    "subject",
    "sessions",
    "estimate",
    "ci_low",
    "ci_high",
    "per",
    "span",
    "change",
    "z",
    "df",
    "p",
]
_COHORT_WEIGHT = 6  # how many of a subject's own repeats the cohort's steadiness counts for
_FEWEST_RESIDUALS = 10


def individual_changes(signatures: pd.DataFrame, followed: pd.DataFrame) -> pd.DataFrame:
    """A row for each tested measure and returning subject, with NaN where that has no slope."""
    keys = [key for key in keys_in(followed) if not PARAMETERS[key].untested]
    if followed.empty or not keys:
        return pd.DataFrame(columns=COLUMNS)
    subject, (time, per), values = subjects_of(followed), time_of(followed), trajectories(followed)
    codes, visit = np.unique(followed.subject), followed.index.get_indexer(signatures.visit)
    parts = []
    for key in keys:
        single = signatures[key].to_numpy()
        used = (visit >= 0) & ~np.isnan(single)
        squares = deviations(visit[used], single[used], circular=key in ANGLES) ** 2
        counts, sums = (np.bincount(visit[used], weights, len(followed)) for weights in (None, squares))
        known = (counts > 0) & ~np.isnan(time)
        with np.errstate(invalid="ignore", divide="ignore"):
            visits = np.array([time, values[key], counts, sums])[:, known]
            parts.append(_slopes(len(codes), subject[known], *visits))
    table = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    return table.assign(parameter=np.repeat(keys, len(codes)), subject=np.tile(codes, len(keys)), per=per)[
        COLUMNS
    ]


def _slopes(
    subjects: int, subject: Labels, time: Floats, value: Floats, count: Floats, squares: Floats
) -> dict[str, Floats]:
    """From each visit's mean `value` of `count` recordings, and the sum of their squared deviations."""

    def total(of_visits: Floats | None) -> Floats:
        return np.bincount(subject, of_visits, subjects).astype(float)

    time, centred = deviations(subject, time), deviations(subject, value)
    spread, sessions = total(time**2), total(None)
    slope = total(time * centred) / np.where(spread > NEGLIGIBLE, spread, np.nan)

    repeats = total(count - 1)
    single = squares.sum() / repeats.sum() if repeats.any() else 0.0  # the variance within a session
    steadiness = (
        (total(squares) / single + _COHORT_WEIGHT) / (repeats + _COHORT_WEIGHT)
        if single
        else np.ones(subjects)
    )
    noise, df = _session_noise(subject, centred - slope[subject] * time, value, sessions)
    of_recordings = single / count
    of_sessions = (
        max(noise - (steadiness[subject] * of_recordings).sum() / max(len(count), 1), 0)
        if noise > NEGLIGIBLE**2
        else np.nan
    )
    error = np.sqrt(steadiness * total(time**2 * (of_sessions + of_recordings))) / spread
    dfs = 1 / (1 / df + (1 / (repeats + _COHORT_WEIGHT) if single else np.zeros(subjects)))

    first, last = np.full(subjects, np.inf), np.full(subjects, -np.inf)
    np.minimum.at(first, subject, time)
    np.maximum.at(last, subject, time)
    margin, z = critical_t(dfs) * error, slope / error
    columns = {"sessions": sessions, "estimate": slope, "ci_low": slope - margin, "ci_high": slope + margin}
    columns |= {"span": last - first, "change": slope * (last - first)}
    return columns | {"z": z, "df": dfs, "p": 2 * stdtr(dfs, -np.abs(z))}


def _session_noise(subject: Labels, residual: Floats, value: Floats, sessions: Floats) -> tuple[float, float]:
    """The variance of a session's mean, and its degrees of freedom.

    It is the scatter about the subjects' own lines. Where too few have three sessions it is the test–retest
    spread, which also holds any true differences in how they change.
    """
    lined = ~np.isnan(residual)
    if (df := lined.sum() - 2 * len(np.unique(subject[lined]))) >= _FEWEST_RESIDUALS:
        return residual[lined] @ residual[lined] / df, df
    firsts = np.flatnonzero((np.diff(subject, prepend=-1) > 0) & (sessions[subject] > 1))
    if len(firsts) < MIN_PER_GROUP:
        return np.nan, np.nan
    return (value[firsts + 1] - value[firsts]).var(ddof=1) / 2, len(firsts) - 1
