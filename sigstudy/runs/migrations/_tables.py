"""Reading what 0.1.0 stored of a run, and writing format 1, as they were when these migrations were made."""

import gzip
import json
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

Columns = dict[str, list[Any]]


def read(run: Any, name: str) -> Any:
    """Tables and pages alike were JSON, in a zlib or a gzip stream."""
    return json.loads(zlib.decompress(run.tables.get(name=name).data, 32 + zlib.MAX_WBITS))


def write(run: Any, name: str, columns: Columns) -> None:
    lines = (
        f"{json.dumps(column)}:\n{json.dumps([None if value != value else value for value in values])}\n"
        for column, values in columns.items()
    )
    data = gzip.compress(f"{{{','.join(lines)}}}".encode(), compresslevel=1, mtime=0)
    run.tables.update_or_create(name=name, defaults={"format": 1, "data": data})


def as_columns(names: str, rows: Iterable[Sequence[Any]]) -> Columns:
    listed = list(rows)
    return {name: [row[place] for row in listed] for place, name in enumerate(names.split())}
