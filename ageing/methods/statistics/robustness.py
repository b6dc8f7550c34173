"""Whether a finding survives a change of the low-pass filter, which can itself imitate ageing."""

import numpy as np
import pandas as pd

_IDENTITY = ["task", "test", "parameter", "contrast"]
_RESULTS = ["n", "estimate", "ci_low", "ci_high", "p_adjusted", "finding"]


def compare_cutoffs(
    tests: dict[float | None, dict[str, pd.DataFrame]], own_cutoff: float | None
) -> pd.DataFrame:
    """A row for each test of the analysis at `own_cutoff` and each cut-off, given `Analysis.tests` for each.

    `verdict` is empty for a test that is a finding nowhere.
    """
    stacked = {cutoff: _stack(tables) for cutoff, tables in tests.items()}
    own = stacked[own_cutoff]
    aligned = {cutoff: table.reindex(own.index) for cutoff, table in stacked.items()}
    found = np.array([table.finding.eq(True) for table in aligned.values()])
    opposite = np.array([table.estimate * own.estimate < 0 for table in aligned.values()])
    found_here = own.finding.eq(True).to_numpy()
    verdicts = {
        "reverses": found_here & (found & opposite).any(axis=0),
        "holds": found.all(axis=0),
        "weakens": found_here,
        "only at other cut-offs": found.any(axis=0),
    }
    verdict = np.select(list(verdicts.values()), list(verdicts), "")
    tables = [
        table.reset_index().assign(cutoff_hz=cutoff, finding=at_cutoff, verdict=verdict)
        for (cutoff, table), at_cutoff in zip(aligned.items(), found, strict=True)
    ]
    return pd.concat(tables).sort_index(kind="stable")[[*_IDENTITY, "cutoff_hz", *_RESULTS, "verdict"]]


def _stack(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    rows = [
        {"test": name, "parameter": "", "contrast": _contrast(row)} | row
        for name, table in tables.items()
        for row in table.to_dict("records")
    ]
    return pd.DataFrame(rows, columns=_IDENTITY + _RESULTS).set_index(_IDENTITY)


def _contrast(row: dict[str, str]) -> str:
    if "variable" in row:
        return (
            f"{row['variable']} {row['level']} against {row['reference']}"
            if row["level"]
            else row["variable"]
        )
    if "session" in row:
        return f"{row['session']} against {row['baseline']}"
    return f"{row['older']} against {row['younger']}" if "older" in row else row.get("spread", "")
