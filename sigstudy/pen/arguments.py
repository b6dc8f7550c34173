"""How the values of a command's options are written."""

import os
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from glob import glob
from pathlib import Path
from typing import Any


class ExpandPaths(Action):
    """The shells of Windows leave ~ and wildcards to the program."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, typed: Any, option: Any = None) -> None:
        paths = [Path(os.path.expanduser(each)) for each in typed]  # noqa: PTH111 (which raises for ~$lock.xlsx)
        matches = ([path] if path.exists() else sorted(glob(str(path))) or [path] for path in paths)  # noqa: PTH207
        setattr(namespace, self.dest, [Path(match) for found in matches for match in found])


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def pairs(text: str) -> list[tuple[str, str]]:
    found = [(left.strip(), right.strip()) for left, _, right in (i.rpartition("=") for i in items(text))]
    if not all(map(all, found)):
        raise ArgumentTypeError("write pairs as A=B, with commas between them")
    return found


def is_text_by_text(given: object) -> bool:
    return isinstance(given, Mapping) and all(
        isinstance(text, str) for pair in given.items() for text in pair
    )
