"""A run's results, which are tidy tables and nothing else. Save inside `saving(job)`.

Format 1 is a gzipped JSON object with a list for each column. Names and lists each have a line, so that a
few columns can be read without parsing the rest.
"""

import gzip
import io
import json
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from django.shortcuts import get_object_or_404

from sigstudy.runs.models import Run

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
INPUTS = "inputs"  # the table of an analysis's recordings, and why any was left out


def save_table(run: Run, name: str, table: "pd.DataFrame") -> None:
    """Without the index. Floats come back exactly, and text stays text."""
    data = io.BytesIO()
    with gzip.GzipFile(fileobj=data, mode="wb", compresslevel=1, mtime=0) as lines:
        lines.write(b"{")
        for index, (column, values) in enumerate(table.items()):
            listed = values.astype(object).where(values.notna(), None) if values.hasnans else values
            lines.writelines(
                [b"," if index else b"", compact_json(column), b":\n", compact_json(listed.tolist()), b"\n"]
            )
        lines.write(b"}")
    run.tables.update_or_create(name=name, defaults={"format": FORMAT, "data": data.getvalue()})


def load_columns(run: Run, name: str, wanted: Collection[str] = ()) -> Iterator[tuple[str, list[Any]]]:
    """Each column's name and values, without pandas. Raises Http404 if the run has just been stripped."""
    stored = get_object_or_404(run.tables, name=name, format=FORMAT).data
    lines = gzip.GzipFile(fileobj=io.BytesIO(stored))
    for heading, values in zip(lines, lines, strict=False):
        if (column := json.loads(heading.strip(b"{,:\n"))) in wanted or not wanted:
            yield column, _sharing_texts(json.loads(values))


def load_table(run: Run, name: str, wanted: Collection[str] = ()) -> "pd.DataFrame":
    """Every column, unless some are `wanted`."""
    import pandas as pd

    columns = {
        column: pd.Series(values, dtype=float if values and values.count(None) == len(values) else None)
        for column, values in load_columns(run, name, wanted)
    }
    return pd.DataFrame(columns, copy=False)


class StoredTables(Mapping[str, "pd.DataFrame"]):
    """A run's tables by name, each read when it is first asked for."""

    def __init__(self, run: Run) -> None:
        self._run, self._names = run, list(run.tables.order_by("pk").values_list("name", flat=True))
        self._read: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> "pd.DataFrame":
        if name not in self._read:
            if name not in self._names:
                raise KeyError(name)
            self._read[name] = load_table(self._run, name)
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _sharing_texts(values: list[Any]) -> list[Any]:
    """JSON gives each repeat of a text a copy of its own."""
    return list(map({}.setdefault, values, values)) if values and isinstance(values[0], str) else values


def compact_json(value: Any) -> bytes:
    return json.dumps(value, default=lambda numpy_value: numpy_value.tolist(), separators=(",", ":")).encode()
