"""What a preview would ask about side tables, answered beforehand."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from sigstudy.pen.variables import Kind

APART = "apart"  # in `types`: columns such as item_1 and item_2 are not about sessions 1 and 2
THOUSANDS = "thousands"  # in `types`: numbers, in which 1.250 and 1,250 are 1250


@dataclass(frozen=True)
class TableAnswers:
    """Columns go by heading or by name. Each field is named as its option is. Raises ValueError."""

    keep: Sequence[str] = ()  # columns that look as if they identify someone, or hold missing codes
    drop: Sequence[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)  # by column, a `Kind`, APART or THOUSANDS
    same: Mapping[str, str] = field(default_factory=dict)  # by a table's code, the subject that it means
    codes: Sequence[str] = ()  # the columns that hold the subjects' codes
    sessions: Mapping[str, str] = field(default_factory=dict)  # by a table's label, the session that it means

    def __post_init__(self) -> None:
        for option, columns in ("keep", self.keep), ("drop", self.drop), ("codes", self.codes):
            if isinstance(columns, str) or not all(isinstance(each, str) for each in columns):
                raise ValueError(f"--{option} is a list of columns.")
        if not isinstance(self.types, Mapping) or any(
            k not in (*Kind, APART, THOUSANDS) for k in self.types.values()
        ):
            raise ValueError(f"--types gives each column one of {', '.join(Kind)}, {THOUSANDS} or {APART}.")
        if not _is_text_by_text(self.same):
            raise ValueError('--same gives a subject for a table\'s code, both as text: {"31": "u00031"}.')
        if not _is_text_by_text(self.sessions):
            raise ValueError(
                '--sessions gives a session for a table\'s label, both as text: {"baseline": "1"}.'
            )

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "TableAnswers":
        given = {f.name: options[f.name] for f in fields(cls) if options.get(f.name) is not None}
        for name in given.keys() & {"types", "same", "sessions"}:
            given[name] = dict(given[name])
        return cls(**given)


def add_table_arguments(parser: ArgumentParser) -> None:
    for option, parse, metavar, text in (
        ("--keep", _items, "A,B", "columns to take although they look like names or hold codes such as 999"),
        ("--drop", _items, "A,B", "columns of the tables to leave out"),
        (
            "--types",
            _pairs,
            "A=KIND,…",
            f"retypes columns as {', '.join(Kind)}, {THOUSANDS}; or keeps A_1, A_2 {APART}",
        ),
        (
            "--same",
            _pairs,
            "CODE=SUBJECT,…",
            "whom a table's code means, such as 31=u00031; 31=31 for nobody",
        ),
        ("--codes", _items, "A,B", "the columns that hold the subjects' codes"),
        ("--sessions", _pairs, "LABEL=SESSION,…", "which session a table's label means, such as baseline=1"),
    ):
        parser.add_argument(option, type=parse, action="extend", metavar=metavar, help=text)


def _is_text_by_text(pairs: object) -> bool:
    return isinstance(pairs, Mapping) and all(
        isinstance(text, str) for pair in pairs.items() for text in pair
    )


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _pairs(text: str) -> list[tuple[str, str]]:
    pairs = [(left.strip(), right.strip()) for left, _, right in (i.rpartition("=") for i in _items(text))]
    if not all(map(all, pairs)):
        raise ArgumentTypeError("write pairs as A=B, with commas between them")
    return pairs
