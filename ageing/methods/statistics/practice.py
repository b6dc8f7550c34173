"""The trend from one signature to the next inside a session: practice or boredom, but never ageing."""

import pandas as pd

from ageing.methods.statistics.angles import KEYS, differences
from ageing.methods.statistics.inference import critical_t, mean_test, result_table
from ageing.methods.statistics.options import MIN_PAIRED


def within_session(signatures: pd.DataFrame, visits: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A test for each parameter, and the mean deviation from the session's mean at each position.

    Each subject gives one least-squares slope per signature, pooled over their sessions.
    """
    repeated = signatures[signatures.visit.duplicated(keep=False)]
    deviations = differences(repeated, visits.loc[repeated.visit])
    subject = pd.factorize(repeated.subject)[0]
    position = deviations.notna().mul(repeated.position, axis=0).where(deviations.notna())
    position -= position.groupby(repeated.visit).transform("mean")
    slopes = (position * deviations).groupby(subject).sum() / (position**2).groupby(subject).sum()
    rows = [{"parameter": key, **mean_test(slopes[key].to_numpy(float))} for key in KEYS if len(repeated)]

    by_position = deviations.groupby([repeated.position, subject]).mean().groupby("position")
    n, mean, error = (
        table.rename_axis(columns="parameter").unstack()
        for table in (by_position.count(), by_position.mean(), by_position.sem())
    )
    margin = critical_t(n - 1) * error
    curve = pd.DataFrame({"n": n, "estimate": mean, "ci_low": mean - margin, "ci_high": mean + margin})
    return result_table(rows, ["parameter"]), curve[curve.n >= MIN_PAIRED].reset_index()
