"""The lognormal measures whose drift can be set beside a fall in verification scores."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ageing.methods.parameters import LOGNORMAL

if TYPE_CHECKING:
    import pandas as pd

    from sigstudy.pen.dataset import Dataset

DRIFTING = {key: each.label for key, each in LOGNORMAL.items() if not each.circular and not each.untested}


def lognormal_measures(dataset: "Dataset", *, processes: int = 1) -> "pd.DataFrame":
    """The `id` and the measures of each genuine recording that has a good fit, for `evaluate`.

    >>> evaluate(dataset, ageing=True, measures=lognormal_measures(dataset)).tables["template_ageing_drift"]
    """
    from ageing.methods.measuring import measure

    genuine = replace(dataset, table=dataset.table[dataset.table.genuine])
    return of_good_fits(measure(genuine, processes=processes))


def of_good_fits(fits: "pd.DataFrame") -> "pd.DataFrame":
    return fits.loc[fits.fit == "good", ["id", *DRIFTING]]
