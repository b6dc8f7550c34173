"""Small tables of per-signature summaries for the statistics' tests."""

import numpy as np
import pandas as pd

from ageing.methods.parameters import PARAMETERS

# Without a stroke width the tests are the plain ones, which other software can check.
KEYS = [key for key in PARAMETERS if key != "stroke_width"]
TESTED = [key for key in KEYS if not PARAMETERS[key].untested]


def study(subjects=12, days=(0, 180, 365), signatures=4, seed=0, noise=0.2):
    """Everyone at every session, nothing ageing. The first half are 20 years old and the rest 65."""
    rng = np.random.default_rng(seed)
    who, session, order = np.indices((subjects, len(days), signatures)).reshape(3, -1)
    values = rng.normal(0, 0.5, (subjects, len(KEYS)))[who] + rng.normal(0, noise, (len(who), len(KEYS)))
    day = np.array(days, dtype=float)[session]
    return pd.DataFrame(values, columns=KEYS).assign(
        subject=[f"P{i}" for i in who],
        session=[f"S{i + 1}" for i in session],
        order=order,
        day=day,
        age=np.where(who < subjects / 2, 20, 65) + day / 365.25,
    )


def row(table, **labels):
    """The one row that carries these labels."""
    (index,) = table.index[(table[list(labels)] == pd.Series(labels)).all(axis=1)]
    return table.loc[index]
