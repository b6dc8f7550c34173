"""Reading the environment, so that a mistake in it ends with one line that names the variable."""

import os
import sys
from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")


def read(name: str, parse: Callable[[str], Value], default: Value, expected: str) -> Value:
    """An empty variable is an unset one."""
    try:
        return parse(os.environ[name]) if os.environ.get(name) else default
    except (ValueError, LookupError):
        sys.exit(f"{name} must be {expected}.")


def count(name: str, default: int, least: int = 0) -> int:
    def parse(text: str) -> int:
        if int(text) < least:
            raise ValueError
        return int(text)

    return read(name, parse, default, f"a whole number, {least} or more")


def url(name: str, example: str) -> str:
    def parse(text: str) -> str:
        if "://" not in text:
            raise ValueError
        return text

    return read(name, parse, "", f"a URL such as {example}")
