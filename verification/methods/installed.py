"""The matchers that can be chosen by name: our own, and those that installed packages offer."""

import re
from functools import cache
from importlib.metadata import entry_points

from verification.methods.catalogue import BUILT_IN, Matcher

ENTRY_POINTS = "sigstudy.matchers"
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,39}")  # it goes into files' names and addresses


@cache
def all_matchers() -> dict[str, Matcher]:
    """Imports none of them."""
    installed = {
        each.name: Matcher(
            each.name,
            f"Installed with {each.dist.name} {each.dist.version}." if each.dist else "Installed.",
            each.value,
        )
        for each in entry_points(group=ENTRY_POINTS)
        if NAME.fullmatch(each.name) and each.name not in BUILT_IN
    }
    return BUILT_IN | dict(sorted(installed.items()))


def label_of(name: str) -> str:
    return BUILT_IN[name].label if name in BUILT_IN else name
