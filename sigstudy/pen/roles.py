"""Whether a file is a recording, a side table or neither, and which of two copies is the original."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase

from sigstudy.pen.parts import parse_name
from sigstudy.pen.text import composed

_A_COPY = re.compile(
    r"(?<![^\W\d_])(?:copy|kopie|kopia|copie|copia|cópia|kópia|копия|副本|コピー|backup|bak)(?![^\W\d_])"
    r"|(?:\([0-9]{1,2}\)| [0-9])\.\w+$",
    re.IGNORECASE,
)
AS_ASKED = "as was asked"  # why a file is left out


class Role(StrEnum):
    RECORDING = "recording"
    TABLE = "table"
    NONE = "none"


def told_role(name: str, wildcards: Mapping[str, Sequence[str]]) -> Role | None:
    """`wildcards` are by role, and match the end of a path in any letter case."""
    if any(wildcards.values()):
        path = f"/{parse_name(name).file.lower()}"
        for role in Role.NONE, Role.TABLE, Role.RECORDING:
            for wildcard in (composed(each).lower().replace("\\", "/") for each in wildcards.get(role, ())):
                if path.endswith(f"/{wildcard}") or fnmatchcase(path, f"*/{wildcard}"):
                    return role
    return None


def named_as_copy(name: str) -> bool:
    """As file managers and browsers name one."""
    return bool(_A_COPY.search(parse_name(name).file))
