"""Exported files, and the one CSV writer. Needs no Django."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@")
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel on Windows does not take a file for UTF-8


@dataclass(frozen=True)
class Column:
    name: str
    description: str
    unit: str = ""
    is_measure: bool = False  # and its description quotes nothing of the study, so it may be shared


@dataclass(frozen=True)
class Table:
    """A CSV file and its part of the codebook. `rows` is read once, so it may be a generator."""

    file: str
    description: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[Any]]


@dataclass(frozen=True)
class TextFile:
    file: str
    description: str
    lines: Iterable[str]


@dataclass(frozen=True)
class Described:
    """The codebook's entry for a table. Of two columns with one name, the later holds."""

    description: str
    columns: Sequence[Column] = ()

    def table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
        """A column that only another release knows keeps its place, without a description."""
        known = {column.name: column for column in self.columns}
        return Table(
            f"{name}.csv", self.description, [known.get(each) or Column(each, "") for each in header], rows
        )

    def from_frame(self, name: str, frame: "pd.DataFrame") -> Table:
        return self.table(name, list(frame), frame.itertuples(index=False, name=None))


SYNTHETIC = Column("synthetic", "True for generated signatures, which are not those of real people.")


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """None and NaN are empty cells. Open a file for it with `encoding="utf-8", newline=""`."""
    stream.write(_BYTE_ORDER_MARK)
    writer = csv.writer(stream)
    writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, row) for row in rows)


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    stream = io.StringIO()
    write_csv(stream, columns, rows)
    return stream.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet would run this text as a formula.
        return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
    return None if value != value else value
