"""Two collections in one upload may number their writers alike, as SVC2004's two tasks do."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile
from typing import Literal, NamedTuple

from sigstudy.pen.errors import first_few
from sigstudy.pen.layouts import all_layouts
from sigstudy.pen.metadata.kinds import folders_in
from sigstudy.pen.metadata.roster import LONGEST_LABEL
from sigstudy.pen.metadata.task_folders import Folders
from sigstudy.pen.metadata.task_words import words_of
from sigstudy.pen.parts import parse_name

Writers = Literal["", "same", "apart"]  # of one code in rival folders

# Folders that hold the same people's files, under the same names.
_SHARING = {"reference", "references", "questioned", "enrol", "enrolment", "enrollment", "probe", "query"}
_SHARING |= {"stylus", "finger", "mobile", "tablet"}


class Filed(NamedTuple):
    """A genuine recording."""

    name: str
    layout: str
    subject: str
    session: str
    task: str
    digest: str


def rival_folders(recordings: Iterable[Filed]) -> list[str]:
    """Those that give a subject's session different recordings of one name, or the subject two corpora."""
    by_name = defaultdict[tuple[str, ...], dict[str, str]](dict)
    by_layout = defaultdict[str, dict[str, str]](dict)
    for each in recordings:
        by_name[each.subject, each.session, each.task, each.name.rpartition("/")[2].lower()][each.digest] = (
            each.name
        )
        by_layout[each.subject].setdefault(each.layout, each.name)
    groups = [list(names.values()) for names in by_name.values() if len(names) > 1]
    for names in (each for each in by_layout.values() if len(each) > 1):
        groups.append(
            [name for key, name in names.items() if all_layouts()[key].identify(parse_name(name).file)]
        )
    return sorted({folder for names in groups for folder in _parting({*map(folders_in, names)})})


def _parting(paths: set[Folders]) -> list[str]:
    """The outermost folders in which these paths differ."""
    depth = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False)))
    folders = {path[: depth + 1] for path in paths if len(path) > depth}
    if len(folders) < 2 or any(_SHARING.intersection(words_of(folder[-1])) for folder in folders):
        return []
    return ["/".join(folder) for folder in folders]


def code_apart(name: str, subject: str, rivals: Collection[str]) -> str:
    """The subject's code, after the name of each rival folder that the file is in."""
    folders = folders_in(name)
    inside = [folders[depth] for depth in range(len(folders)) if "/".join(folders[: depth + 1]) in rivals]
    return "-".join([*inside, subject])[-LONGEST_LABEL:] if subject else ""


def ask_about_writers(rivals: list[str]) -> str:
    return (
        f"The folders {first_few(rivals)} use the same subjects' codes. Are those the same people? "
        "Give --writers same or --writers apart (in Python, writers=…)."
    )
