"""A run's summary as names and values, for when its tables can't be shown."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple


class Section(NamedTuple):
    heading: str  # empty at the top level
    facts: list[tuple[str, list[str]]]  # a name, and the lines of its value


def summary_sections(summary: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[Section]:
    """One for each level of nesting. It knows no keys, since these differ between kinds and releases."""
    named = {_name(key): value for key, value in summary.items()}
    if facts := [(name, _lines(value)) for name, value in named.items() if not isinstance(value, dict)]:
        yield Section(" · ".join(path), facts)
    for name, value in named.items():
        if isinstance(value, dict):
            yield from summary_sections(value, (*path, name))


def _name(key: str) -> str:
    return key.replace("_", " ")


def _lines(value: object) -> list[str]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [_text(item) for item in value]
    return [_text(value)]


def _text(value: object) -> str:
    match value:
        case None | "" | []:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.4g}"
        case list():
            return ", ".join(map(_text, value))
        case dict():
            return ", ".join(f"{_name(key)}: {_text(item)}" for key, item in value.items())
    return str(value)
