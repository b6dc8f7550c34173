"""From the table that `analyse` is given to one that has every column, in a dataset's order."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ageing.methods.columns import RESERVED
from ageing.methods.outcome import CUTOFF, FOLLOWS_TEMPO
from ageing.methods.statistics.angles import keys_in
from ageing.methods.statistics.inference import Floats
from ageing.methods.statistics.plan import variables_in
from sigstudy.pen.dataset import with_schedule
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.pen.variables import Kind, Variable

_OTHER_NAMES = {"day": "elapsed_days", "order": "number", "signature": "id"}
_UNKNOWN = {
    **dict.fromkeys(["elapsed_days", "age", "rate_hz"], math.nan),
    **dict.fromkeys(["sex", "hand", "device", "unit", "left_out"], ""),
    **{"number": 0, "genuine": True, "fit": "good", "task": SIGNATURE},
}


class Inputs(NamedTuple):
    table: pd.DataFrame  # every column that `measure` gives, but the measures
    values: dict[str, Floats]  # a copy of each measure's
    follows_tempo: Floats
    variables: dict[str, Variable]


def completed(measures: pd.DataFrame, known: Mapping[str, Variable]) -> Inputs:
    keys = keys_in(measures)
    table = measures.drop(columns=[*keys, "fit_note", CUTOFF], errors="ignore")
    table = table.rename(columns={old: new for old, new in _OTHER_NAMES.items() if new not in measures})
    defaults = _UNKNOWN | {"id": range(len(table)), FOLLOWS_TEMPO: 1.0}
    table = table.assign(**{name: value for name, value in defaults.items() if name not in table})
    variables = variables_in(table, known)
    table = table[[name for name in table if name in RESERVED or name in variables]]
    categories = [name for name, each in variables.items() if each.kind == Kind.CATEGORY]
    numbers = ["elapsed_days", "age", "rate_hz", FOLLOWS_TEMPO, *(variables.keys() - categories)]
    table = table.astype({"genuine": bool} | dict.fromkeys(numbers, float))
    for name in ("left_out", "task", "sex", "hand", "device", "unit", *categories):
        table[name] = table[name].astype(str).where(table[name].notna(), "")
    if "wave" not in table:
        table = with_schedule(table.astype({"subject": str, "session": str}))
    ties = ["file", "id"] if "file" in table else ["id"]
    table = table.reset_index(drop=True).sort_values(["subject", "session_order", "number", *ties])
    values = {key: measures[key].to_numpy(float, na_value=np.nan)[table.index] for key in keys}
    follows_tempo = table.pop(FOLLOWS_TEMPO).to_numpy()
    return Inputs(table.reset_index(drop=True), values, follows_tempo, variables)
