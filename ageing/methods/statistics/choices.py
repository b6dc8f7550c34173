"""From typed names to columns, levels and tasks. Pages import this, so it stays light."""

import operator
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from ageing.methods.parameters import PARAMETERS
from sigstudy.pen.errors import first_few
from sigstudy.pen.headings import plain

MOST_LEVELS = 20
_COMPARING = {"!=": operator.ne, "<=": operator.le, ">=": operator.ge}
_COMPARING |= {"=": operator.eq, "<": operator.lt, ">": operator.gt}
_CONDITION = re.compile(r"([^!<>=]+)(!=|<=|>=|==?|<|>)(.+)")
_CONTROLS = ("control", "controls", "healthy", "healthycontrol", "healthycontrols", "hc", "cn", "nc", "ctrl")
_ABSENCES = ("normal", "placebo", "none", "no", "false", "off", "0")


class ChoiceError(ValueError):
    """A choice that the data does not allow; the message says why."""


class Offered(NamedTuple):
    """Something to compare by, adjust for or filter on."""

    label: str
    levels: list[str] | None  # None for a number


class Condition(NamedTuple):
    name: str
    holds: Callable[[Any], Any]  # of a column; a missing value may pass, and is the caller's to refuse


def find(typed: str, names: Mapping[str, str], what: str) -> str:
    """The name that is meant, of `names` with their labels. Letter case and punctuation don't count."""
    if typed in names:
        return typed
    for column in (list(names), list(names.values())):
        matches = [name for name, text in zip(names, column, strict=True) if plain(text) == plain(typed)]
        if len(matches) == 1:
            return matches[0]
    known = (
        f"there {'is' if len(names) == 1 else 'are'} {first_few(list(names), 40)}"
        if names
        else "there is none"
    )
    raise ChoiceError(f"“{typed}” is not {what}; {known}.")


def find_variable(typed: str, offered: Mapping[str, Offered]) -> str:
    labels = {name: each.label for name, each in offered.items()}
    return find("rate_hz" if plain(typed) == "rate" else typed, labels, "a variable with values")


def find_one_of(typed: str, texts: Iterable[str], what: str) -> str:
    return find(typed, {text: text for text in texts}, what)


def read_condition(text: str, offered: Mapping[str, Offered]) -> Condition:
    """Such as `moca >= 26`, `site = A` or `site != A | B`."""
    if not (match := _CONDITION.fullmatch(text.strip())):
        raise ChoiceError(f"“{text}” is not a condition. Write it as moca >= 26 or site = A.")
    name, sign, value = (
        find_variable(match[1].strip(), offered),
        match[2].replace("==", "="),
        match[3].strip(),
    )
    if (levels := offered[name].levels) is None:
        try:
            number = float(value.replace(",", "."))
        except ValueError:
            raise ChoiceError(f"{name} is a number, and “{value}” is not.") from None
        return Condition(name, lambda column: _COMPARING[sign](column, number))
    if sign not in ("=", "!="):
        raise ChoiceError(f"{name} is a category, so it takes = or !=.")
    typed = [value] if value in levels else value.split("|")
    wanted = [find_one_of(each.strip(), levels, f"a value of {name}") for each in typed]
    return Condition(name, lambda column: column.isin(wanted) == (sign == "="))


def read_outcome(text: str, tasks: Collection[str]) -> tuple[str, str]:
    """The task, which is empty for every task, and the measure."""
    task, _, measure = text.rpartition(":")
    key = find(measure.strip(), {key: each.label for key, each in PARAMETERS.items()}, "a measure")
    return task and find_one_of(task.strip(), tasks, "a task"), key


def reference_of(sizes: Mapping[str, int], chosen: str) -> str:
    """The level that was chosen, or else one named like a control group, or else the commonest."""
    for word in (plain(chosen), *_CONTROLS, *_ABSENCES) if chosen not in sizes else ():
        if named := [level for level in sizes if word and plain(level) == word]:
            return named[0]
    return chosen if chosen in sizes else max(sorted(sizes), key=sizes.__getitem__)
