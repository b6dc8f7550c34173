"""The recordings of a file that names their tasks. Each is known as `C_0001.txt [static spiral 1]`."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError

_LABEL = re.compile(r" \[([^/\[\]]{1,100}) ([0-9]{1,4})\]$")
_NOT_IN_A_LABEL = str.maketrans("/\\[]", "--()")


class Part(NamedTuple):
    task: str
    data: bytes  # its own lines under the file's header, which can be read as a file
    lines_before: int = 0  # add it to a line of `data` to get the line in the file
    problem: str = ""  # why it is left out


class PartName(NamedTuple):
    file: str
    task: str = ""  # empty: the name is that of a whole file
    number: int = 0


def parse_name(name: str) -> PartName:
    match = _LABEL.search(name) if name.endswith("]") else None
    return PartName(name[: match.start()], match[1], int(match[2])) if match else PartName(name)


def by_name(file: str, parts: Sequence[Part]) -> dict[str, Part]:
    """Each task's parts are numbered from 1, in equally many digits so that their names sort."""
    tasks = [part.task.translate(_NOT_IN_A_LABEL) for part in parts]
    totals, seen, named = Counter(tasks), Counter[str](), {}
    for task, part in zip(tasks, parts, strict=True):
        seen[task] += 1
        name = f"{file} [{task} {seen[task]:0{len(str(totals[task]))}}]"
        named[name[-limits.LONGEST_NAME :]] = part
    return named


def check_count(parts: int) -> None:
    if parts > limits.RECORDINGS_PER_FILE:
        raise ReadError(
            f"it would be more than {limits.RECORDINGS_PER_FILE:,} recordings; keep the rows of each "
            "together, in the order of writing"
        )
