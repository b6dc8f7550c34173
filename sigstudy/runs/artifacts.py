"""Storing the parts of a run's result. Save inside `saving(job)`."""

import gzip
import io
import json
import zlib
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from sigstudy.runs.models import Artifact, Run

if TYPE_CHECKING:
    import pandas as pd

INPUTS = "inputs"  # the artifact that lists an analysis's signatures
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


def save_bytes(run: Run, name: str, data: bytes) -> None:
    Artifact.objects.create(run=run, name=name, data=zlib.compress(data, 1))


def load_bytes(run: Run, name: str) -> bytes:
    """Raises Artifact.DoesNotExist, for instance after an erasure."""
    return zlib.decompress(_stored(run, name), _ZLIB_OR_GZIP)


def save_json(run: Run, name: str, value: Any) -> None:
    """NumPy values and NaN are welcome."""
    save_bytes(run, name, _encode(value))


def load_json(run: Run, name: str) -> Any:
    return json.loads(load_bytes(run, name))


def save_frame(run: Run, name: str, frame: "pd.DataFrame") -> None:
    """Without the index. Floats come back exactly, and text stays text.

    To `load_json` it is lists by column. Each name and list has a line, so `load_frame` unpacks them singly.
    """
    data = io.BytesIO()
    with gzip.GzipFile(fileobj=data, mode="wb", compresslevel=1, mtime=0) as lines:
        lines.write(b"{")
        for index, (column, values) in enumerate(frame.items()):
            lines.writelines(
                [b"," if index else b"", _encode(column), b":\n", _encode(values.tolist()), b"\n"]
            )
        lines.write(b"}")
    Artifact.objects.create(run=run, name=name, data=data.getvalue())


def load_frame(run: Run, name: str, columns: Collection[str] = ()) -> "pd.DataFrame":
    """Every column, unless some are named."""
    import pandas as pd

    frame, lines = {}, gzip.GzipFile(fileobj=io.BytesIO(_stored(run, name)))
    for heading, values in zip(lines, lines, strict=False):
        if (column := json.loads(heading.strip(b"{,:\n"))) in columns or not columns:
            frame[column] = pd.Series(_sharing_texts(json.loads(values)))
    return pd.DataFrame(frame, copy=False)


def _stored(run: Run, name: str) -> bytes | memoryview:
    return run.artifacts.values_list("data", flat=True).get(name=name)


def _sharing_texts(values: list[Any]) -> list[Any]:
    """JSON gives each repeat of a text a copy of its own."""
    return list(map({}.setdefault, values, values)) if values and isinstance(values[0], str) else values


def _encode(value: Any) -> bytes:
    return json.dumps(value, default=lambda numpy_value: numpy_value.tolist(), separators=(",", ":")).encode()
