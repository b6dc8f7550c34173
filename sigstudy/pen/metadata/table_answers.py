"""What a preview would ask about side tables, answered beforehand."""

from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any


@dataclass(frozen=True)
class TableAnswers:
    """Columns go by heading or by name. Each field is named as its option is."""

    keep: Sequence[str] = ()  # columns that look as if they identify someone
    drop: Sequence[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)  # by column, a `Kind`
    same: Mapping[str, str] = field(default_factory=dict)  # by a table's code, the subject that it means

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "TableAnswers":
        return cls(**{f.name: options[f.name] for f in fields(cls) if options.get(f.name) is not None})


def add_table_arguments(parser: ArgumentParser) -> None:
    pass
