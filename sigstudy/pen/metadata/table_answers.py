"""What a preview would ask about side tables, answered beforehand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from sigstudy.pen.arguments import is_text_by_text, items, pairs
from sigstudy.pen.text import CODE_PAGES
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
    encoding: str = ""  # of tables that are not Unicode

    def __post_init__(self) -> None:
        if self.encoding not in ("", *CODE_PAGES):
            raise ValueError(f"--encoding is one of {', '.join(CODE_PAGES)}.")
        for option, columns in ("keep", self.keep), ("drop", self.drop), ("codes", self.codes):
            if isinstance(columns, str) or not all(isinstance(each, str) for each in columns):
                raise ValueError(f"--{option} is a list of columns.")
        if not isinstance(self.types, Mapping) or any(
            k not in (*Kind, APART, THOUSANDS) for k in self.types.values()
        ):
            raise ValueError(f"--types gives each column one of {', '.join(Kind)}, {THOUSANDS} or {APART}.")
        if not is_text_by_text(self.same):
            raise ValueError('--same gives a subject for a table\'s code, both as text: {"31": "u00031"}.')
        if not is_text_by_text(self.sessions):
            raise ValueError(
                '--sessions gives a session for a table\'s label, both as text: {"baseline": "1"}.'
            )

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "TableAnswers":
        given = {f.name: options[f.name] for f in fields(cls) if options.get(f.name) is not None}
        for name in given.keys() & {"types", "same", "sessions"}:
            given[name] = dict(given[name])
        return cls(**given)


def add_table_arguments(add: Any) -> None:
    for option, parse, metavar, text in (
        ("--keep", items, "A,B", "columns to take although they look like names or hold codes such as 999"),
        ("--drop", items, "A,B", "columns of the tables to leave out"),
        (
            "--types",
            pairs,
            "A=KIND,…",
            f"retypes columns as {', '.join(Kind)}, {THOUSANDS}; or keeps A_1, A_2 {APART}",
        ),
        (
            "--same",
            pairs,
            "CODE=SUBJECT,…",
            "whom a table's code means, such as 31=u00031; 31=31 for nobody",
        ),
        ("--codes", items, "A,B", "the columns that hold the subjects' codes"),
        ("--sessions", pairs, "LABEL=SESSION,…", "which session a table's label means, such as baseline=1"),
    ):
        add(option, type=parse, action="extend", metavar=metavar, help=text)
    add("--encoding", choices=list(CODE_PAGES), help="of tables that are not Unicode")
