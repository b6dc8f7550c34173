"""What a preview would ask, answered beforehand: the options of `load` and of the commands."""

import os
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from sigstudy.pen.arguments import ExpandPaths, is_text_by_text, items, pairs
from sigstudy.pen.errors import ReadError, first_few
from sigstudy.pen.layouts import all_layouts
from sigstudy.pen.metadata.corpora import Writers
from sigstudy.pen.metadata.dates import ORDERS, Order
from sigstudy.pen.metadata.entering import Told
from sigstudy.pen.metadata.naming import compile_pattern
from sigstudy.pen.metadata.roster import LONGEST_LABEL
from sigstudy.pen.metadata.table_answers import TableAnswers, add_table_arguments
from sigstudy.pen.metadata.task_labels import Meaning
from sigstudy.pen.options import CHANNELS, DEGREES, MILLIMETRES, PEN_MEANINGS, SECONDS, TURNS, ReadOptions
from sigstudy.pen.roles import Role
from sigstudy.pen.samples import RATES_HZ
from sigstudy.pen.tasks import tidy_task
from sigstudy.pen.text import tidy_text
from sigstudy.pen.walking import Member, Walk

PathLike = str | os.PathLike[str]

_CHOICES: dict[str, Sequence[object]] = {
    "dates": ORDERS,
    "labels": ("tasks", "repeats"),
    "writers": ("same", "apart"),
    "kind": ("genuine", "forgery"),
    "turn": TURNS,
    "time_unit": (*SECONDS,),
    "length_unit": (*MILLIMETRES, "px"),
    "angle_unit": (*DEGREES,),
    "pen_means": (*PEN_MEANINGS,),
}
_ROLES = {"as_recordings": Role.RECORDING, "as_tables": Role.TABLE, "leave_out": Role.NONE}


@dataclass(frozen=True)
class Answers:
    """Each field is named as its option is. Raises ValueError for one that can't be right."""

    pattern: str = ""
    subject: str = ""
    session: str = ""
    kind: str = ""
    writers: Writers = ""
    order: Sequence[str] = ()
    dates: Order = ""
    tables: TableAnswers = field(default_factory=TableAnswers)
    labels: Meaning = ""
    task_names: Mapping[str, str] = field(default_factory=dict)
    as_task: str = ""
    as_recordings: Sequence[str] = ()
    as_tables: Sequence[str] = ()
    leave_out: Sequence[str] = ()
    layout: str = ""
    rate: float | None = None
    replace_clock: bool = False
    flip_y: bool = False
    turn: int = 0
    columns: Mapping[str, str] = field(default_factory=dict)
    time_unit: str = ""
    length_unit: str = ""
    angle_unit: str = ""
    pen_means: str = ""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in ("", *choices):
                raise ValueError(f"--{name.replace('_', '-')} is one of {', '.join(map(str, choices))}.")
        self._check_names()
        self._check_reading()

    def _check_names(self) -> None:
        if not all(isinstance(text, str) for text in (self.subject, self.session, self.as_task)):
            raise ValueError("A subject's code, a session's label and a task are text, such as \"7\".")
        if self.told.into and not all(0 < len(text) <= LONGEST_LABEL for text in self.told.into):
            raise ValueError(
                f"--subject and --session go together, with up to {LONGEST_LABEL} characters each."
            )
        if not is_text_by_text(self.task_names) or not all(
            tidy_task(name) for pair in self.task_names.items() for name in pair
        ):
            raise ValueError("--name-tasks gives tasks new names, as hw1=spiral (in Python, a dict).")
        listed = not isinstance(self.order, str | Set) and all(isinstance(each, str) for each in self.order)
        if not listed or len(set(self.order)) < len(self.order) or len(self.order) == 1:
            raise ValueError("--order is a list of two or more sessions' labels, each of them once.")
        for name in _ROLES:
            if isinstance(getattr(self, name), str):
                raise ValueError(f"--{name.replace('_', '-')} is a list of names, which may hold a *.")
        try:
            if self.pattern:
                compile_pattern(self.pattern)
        except ValueError as error:
            raise ValueError(f"--pattern: {error}.") from error

    def _check_reading(self) -> None:
        if self.rate is not None and not RATES_HZ[0] <= self.rate <= RATES_HZ[1]:
            raise ValueError("--rate must be between {:g} and {:g} Hz.".format(*RATES_HZ))
        if self.replace_clock and not self.rate:
            raise ValueError("--replace-clock needs --rate.")
        if not isinstance(self.columns, Mapping) or not self.columns.keys() <= set(CHANNELS):
            raise ValueError(
                f"--columns gives a column for any of {', '.join(CHANNELS)}, as in x=PosX,y=PosY."
            )
        if len({*map(str, self.columns.values())}) < len(self.columns):
            raise ValueError("--columns gives one column for two channels.")

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Answers":
        given = {f.name: options[f.name] for f in fields(cls) if options.get(f.name) is not None}
        return cls(**given, tables=TableAnswers.from_options(options))

    @property
    def told(self) -> Told:
        into = [tidy_text(self.subject), tidy_text(self.session)]
        return Told(into if any(into) else None, tidy_task(self.as_task), self.kind)

    @property
    def roles(self) -> dict[str, list[str]]:
        return {role.value: list(getattr(self, name)) for name, role in _ROLES.items()}

    @property
    def read_options(self) -> ReadOptions:
        shared = {f.name: getattr(self, f.name) for f in fields(ReadOptions) if hasattr(self, f.name)}
        headings = {channel: str(column) for channel, column in shared.pop("columns").items()}
        return ReadOptions(**shared, rate_hz=self.rate, headings=headings)


def add_reading_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", action=ExpandPaths, nargs="+", metavar="PATH", help="files, folders, zips and their tables"
    )
    _add_naming_arguments(parser.add_argument_group("whose the files are").add_argument)
    _add_content_arguments(parser.add_argument_group("how recordings are read").add_argument)
    tables = parser.add_argument_group("how subject and session tables are read").add_argument
    tables("--dates", choices=_CHOICES["dates"], help="which comes first in 04/03/05")
    add_table_arguments(tables)


def _add_naming_arguments(add: Any) -> None:
    add("--pattern", help="how to read names, such as '{subject}_{session}_{kind}_{number}'")
    add("--subject", metavar="CODE", help="with --session, puts every file there")
    add("--session", metavar="LABEL")
    add("--kind", choices=_CHOICES["kind"], help="of every file")
    add("--writers", choices=_CHOICES["writers"], help="whether one code in two collections is one person")
    add("--order", type=items, metavar="A,B", help="of sessions without dates or numbers, such as pre,post")
    add("--labels", choices=_CHOICES["labels"], help="what names such as hw1 and hw2 tell apart")
    add("--as-task", metavar="TASK", help="the task of every file")
    add(
        "--name-tasks",
        dest="task_names",
        type=lambda text: dict(pairs(text)),
        metavar="OLD=NEW",
        help="other names for the tasks that were found, such as hw1=signature,hw2=spiral",
    )
    for option, what in (
        ("--as-recordings", "are recordings"),
        ("--as-tables", "are tables"),
        ("--leave-out", "are not wanted"),
    ):
        add(option, type=items, action="extend", metavar="NAME,…", help=f"files that {what}; * is any text")


def _add_content_arguments(add: Any) -> None:
    add("--layout", choices=list(all_layouts()), metavar="KEY", help="one of %(choices)s")
    add("--rate", type=float, metavar="HZ", help="the sampling rate of files that have no clock")
    add("--replace-clock", action="store_true", help="use --rate even where a file has a clock")
    add("--flip-y", action="store_true", help="the writing is upside down: y grows the other way")
    add("--turn", type=int, choices=TURNS, help="degrees clockwise, for a sheet that lay sideways")
    add(
        "--columns",
        type=lambda text: dict(pairs(text)),
        metavar="x=A,y=B",
        help=f"a table's heading, or number from 1, for any of {', '.join(CHANNELS)}",
    )
    for name in "time_unit", "length_unit", "angle_unit":
        add(f"--{name.replace('_', '-')}", choices=_CHOICES[name], help="where a file states none")
    meanings = "; ".join(f"{key}: {text}" for key, text in PEN_MEANINGS.items()).replace("’", "'")
    add("--pen-means", choices=_CHOICES["pen_means"], help=f"what a table's pen column holds. {meanings}")


def ask_for_order(labels: list[str]) -> str:
    shown = first_few(labels)
    return (
        f"Neither dates nor numbers settle the order of the sessions {shown}. Give it, earliest first, as "
        "--order A,B (in Python, order=[…]), or add a table of their dates."
    )


def members_of(paths: Sequence[PathLike]) -> Iterator[Member]:
    """Their files, as one upload. Raises ReadError at once for a path that does not exist."""
    for path in paths:
        if not Path(path).exists():
            raise ReadError(f"{path} does not exist.")
    return Walk().paths([Path(path) for path in paths])
