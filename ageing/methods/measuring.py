"""From a dataset's recordings to a table of their measures."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ageing.methods.columns import variable_column
from ageing.methods.outcome import CUTOFF, FOLLOWS_TEMPO, Outcome, try_fit
from ageing.methods.parameters import PARAMETERS
from ageing.methods.settings import FitSettings
from sigstudy.cores import in_batches, map_on_cores
from sigstudy.pen.dataset import Dataset, require_dataset
from sigstudy.pen.signature import Signature

_BATCH = 40
_NUMBERS = [*PARAMETERS, CUTOFF, FOLLOWS_TEMPO]


def measure(
    dataset: Dataset,
    settings: FitSettings | None = None,
    *,
    processes: int = 1,
    fitted: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """`dataset.table`, plus each of `PARAMETERS`, `fit` (good, poor or failed), `fit_note` and `cutoff_hz`.

    `fitted` is a `fit_table` of recordings that were fitted earlier at these settings. With more `processes`,
    a script must guard its top level with `if __name__ == "__main__"`.

    >>> measure(load("cohort.zip")).groupby("session").n_strokes.mean()
    """
    require_dataset(dataset)
    dataset = named_apart(dataset)
    known = fit_table([]) if fitted is None else fitted
    missing = dataset.table.id[~dataset.table.id.isin(known.id)]
    made = map(outcome_rows, fit_batches(dataset, missing, settings or FitSettings(), processes))
    return dataset.table.merge(pd.concat([known, fit_table(made)]), "left", "id")


def named_apart(dataset: Dataset) -> Dataset:
    """With `_variable` added to any name that a measure has too, as `duration` or `height`."""
    names = {name: variable_column(name) for name in dataset.variables}
    variables = {names[name]: each._replace(name=names[name]) for name, each in dataset.variables.items()}
    return replace(dataset, table=dataset.table.rename(columns=names), variables=variables)


def fit_batches(
    dataset: Dataset, ids: Iterable[int], settings: FitSettings, processes: int = 1
) -> Iterator[dict[int, Outcome]]:
    """In order, a few recordings at a time."""
    batches = map(dataset.signatures, in_batches(ids, _BATCH))
    return map_on_cores(partial(fit_each, settings=settings), batches, processes)


def fit_each(signatures: Mapping[int, Signature], settings: FitSettings) -> dict[int, Outcome]:
    return {id: try_fit(signature, settings) for id, signature in signatures.items()}


def outcome_rows(outcomes: Mapping[int, Outcome]) -> NDArray[np.void]:
    return fit_rows((id, each.quality, each.note, each.measures) for id, each in outcomes.items())


def fit_rows(fits: Iterable[tuple[int, str, str, Mapping[str, float]]]) -> NDArray[np.void]:
    """From each fit's id, quality, note and measures by name. A measure that a fit lacks is NaN."""
    # Streamed into one array: a list of a large study's rows would take several times the table's memory.
    return np.fromiter(
        (
            (id, sys.intern(quality), note, [measures.get(name, math.nan) for name in _NUMBERS])
            for id, quality, note, measures in fits
        ),
        [("id", np.int64), ("fit", object), ("fit_note", object), ("values", float, len(_NUMBERS))],
    )


def fit_table(batches: Iterable[NDArray[np.void]]) -> pd.DataFrame:
    """Of `fit_rows`."""
    rows = np.concatenate([fit_rows([]), *batches])
    described = pd.DataFrame({name: rows[name] for name in ("id", "fit", "fit_note")})
    values = pd.DataFrame(rows["values"], columns=_NUMBERS)
    return described.astype({"fit": str, "fit_note": str}).join(values)
