"""What a preview would ask, answered beforehand: the options of `load` and of the commands."""

import os
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, fields
from glob import glob
from pathlib import Path
from typing import Any

from sigstudy.pen.errors import ReadError, first_few
from sigstudy.pen.layouts import all_layouts
from sigstudy.pen.metadata.dates import Order
from sigstudy.pen.metadata.naming import compile_pattern
from sigstudy.pen.metadata.roster import LONGEST_LABEL
from sigstudy.pen.metadata.table_answers import TableAnswers, add_table_arguments
from sigstudy.pen.metadata.task_labels import Meaning
from sigstudy.pen.options import ReadOptions
from sigstudy.pen.samples import RATES_HZ
from sigstudy.pen.tasks import tidy_task
from sigstudy.pen.walking import Member, Walk

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Answers:
    """Each field is named as its option is. Raises ValueError for one that can't be right."""

    pattern: str = ""
    subject: str = ""
    session: str = ""
    rate: float | None = None
    layout: str = ""
    dates: Order = ""
    order: Sequence[str] = ()
    tables: TableAnswers = field(default_factory=TableAnswers)
    labels: Meaning = ""
    task_names: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (isinstance(self.subject, str) and isinstance(self.session, str)):
            raise ValueError("A subject's code and a session's label are text, such as \"7\".")
        if self.into and not all(0 < len(text) <= LONGEST_LABEL for text in self.into):
            raise ValueError(
                f"--subject and --session go together, with up to {LONGEST_LABEL} characters each."
            )
        if self.rate is not None and not RATES_HZ[0] <= self.rate <= RATES_HZ[1]:
            raise ValueError("--rate must be between {:g} and {:g} Hz.".format(*RATES_HZ))
        if self.dates not in ("", "day", "month"):
            raise ValueError("--dates is day or month, whichever comes first in a date.")
        if self.labels not in ("", "tasks", "repeats"):
            raise ValueError("--labels is tasks or repeats.")
        if not isinstance(self.task_names, Mapping) or not all(
            isinstance(name, str) and tidy_task(name) for pair in self.task_names.items() for name in pair
        ):
            raise ValueError("--name-tasks gives tasks new names, as hw1=spiral (in Python, a dict).")
        listed = not isinstance(self.order, str | Set) and all(isinstance(each, str) for each in self.order)
        if not listed or len(set(self.order)) < len(self.order) or len(self.order) == 1:
            raise ValueError("--order is a list of two or more sessions' labels, each of them once.")
        try:
            if self.pattern:
                compile_pattern(self.pattern)
        except ValueError as error:
            raise ValueError(f"--pattern: {error}.") from error

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Answers":
        given = {f.name: options[f.name] for f in fields(cls) if options.get(f.name) is not None}
        return cls(**given, tables=TableAnswers.from_options(options))

    @property
    def into(self) -> list[str] | None:
        given = [self.subject.strip(), self.session.strip()]
        return given if any(given) else None

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(layout=self.layout, rate_hz=self.rate)


class _Expand(Action):
    """The shells of Windows leave ~ and wildcards to the program."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, typed: Any, option: Any = None) -> None:
        paths = [Path(os.path.expanduser(each)) for each in typed]  # noqa: PTH111 (which raises for ~$lock.xlsx)
        matches = ([path] if path.exists() else sorted(glob(str(path))) or [path] for path in paths)  # noqa: PTH207
        setattr(namespace, self.dest, [Path(match) for found in matches for match in found])


def add_reading_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", action=_Expand, nargs="+", metavar="PATH", help="files, folders, zips and their tables")
    add("--pattern", help="how to read names, such as '{subject}_{session}_{kind}_{number}'")
    add("--subject", metavar="CODE", help="with --session, puts every file there")
    add("--session", metavar="LABEL")
    add("--rate", type=float, metavar="HZ", help="the sampling rate of files that have no clock")
    add("--layout", choices=list(all_layouts()), metavar="KEY", help="one of %(choices)s")
    add("--dates", choices=["day", "month"], help="which comes first in 04/03/1951")
    add(
        "--order",
        type=lambda text: [label.strip() for label in text.split(",") if label.strip()],
        metavar="A,B",
        help="the order of sessions that have neither dates nor numbers, such as pre,post",
    )
    add("--labels", choices=["tasks", "repeats"], help="what names such as hw1 and hw2 tell apart")
    add(
        "--name-tasks",
        dest="task_names",
        type=_new_names,
        metavar="OLD=NEW",
        help="other names for the tasks that were found, such as hw1=signature,hw2=spiral",
    )
    add_table_arguments(parser)


def _new_names(text: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in text.split(",") if pair.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise ArgumentTypeError("write each as OLD=NEW, such as hw2=spiral")
    return {old: new for old, _, new in pairs}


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
