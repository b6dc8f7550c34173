"""Storing the parts of a run's result. Save inside `saving(job)`."""

import json
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np

from sigstudy.runs.models import Artifact, Run

if TYPE_CHECKING:
    import pandas as pd

INPUTS = "inputs"  # the artifact that lists an analysis's signatures


def save_bytes(run: Run, name: str, data: bytes) -> None:
    Artifact.objects.create(run=run, name=name, data=zlib.compress(data, 1))


def load_bytes(run: Run, name: str) -> bytes:
    """Raises Artifact.DoesNotExist, for instance after an erasure."""
    return zlib.decompress(run.artifacts.values_list("data", flat=True).get(name=name))


def save_json(run: Run, name: str, value: Any) -> None:
    """NumPy values and NaN are welcome."""
    save_bytes(run, name, json.dumps(value, default=_to_python, separators=(",", ":")).encode())


def load_json(run: Run, name: str) -> Any:
    return json.loads(load_bytes(run, name))


def save_frame(run: Run, name: str, frame: "pd.DataFrame") -> None:
    """By column and without the index. Floats come back exactly, and text stays text."""
    save_json(run, name, {column: frame[column].tolist() for column in frame})


def load_frame(run: Run, name: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(load_json(run, name))


def _to_python(value: np.ndarray | np.generic) -> Any:
    return value.tolist()
