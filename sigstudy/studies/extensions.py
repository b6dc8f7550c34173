"""Where an app plugs into a study's pages. Apps add to these in `AppConfig.ready`.

Functions are named by dotted path, so that registering them imports no numerical library.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.module_loading import import_string

from sigstudy.studies.roles import Right


@dataclass(frozen=True)
class Tab:
    """An entry in a study's navigation. Its URL takes the study's id."""

    group: str
    label: str
    url_name: str
    right: Right


class Measures(NamedTuple):
    """What one analysis lends to another."""

    run: int  # that made them
    settings: str  # of that run, in words
    labels: dict[str, str]  # by column
    load: Callable[[], Any]  # a DataFrame of the recordings' `id`, and those columns


TABS: list[Tab] = []
OVERVIEW_PANELS: list[str] = []  # (request, access) -> HTML
SUBJECT_PANELS: list[str] = []  # (request, access, subject) -> HTML
SIGNATURE_PANELS: list[str] = []  # (request, access, stored_signature) -> HTML
# () -> anything; each web process runs these in the background, so that its first pages are quick too
WARM_UPS: list[str] = []
MEASURES_OF_RUN: list[str] = []  # (run) -> the Measures of its inputs, or None while there are none


def call_each(functions: list[str], *arguments: Any) -> list[Any]:
    return [import_string(path)(*arguments) for path in functions]
