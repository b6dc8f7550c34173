"""Where an app plugs into the shared pages and actions. Apps add to these in `AppConfig.ready`.

Functions are named by dotted path, so that registering them imports no numerical library.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.utils.module_loading import import_string

from sigstudy.studies.roles import Right


@dataclass(frozen=True)
class Tab:
    """An entry in a study's navigation. Its URL takes the study's id."""

    group: str
    label: str
    url_name: str
    right: Right


@dataclass(frozen=True)
class RunKind:
    """A kind of background work."""

    title: str
    first_step: str  # (job) -> None
    url_name: str = ""  # the page of one run; takes the study's id and the run's
    default_settings: str = ""  # (study) -> dict; a kind that has this runs by itself when the data changes
    is_analysis: bool = True  # other work, such as unpacking an upload, goes first and has no provenance


TABS: list[Tab] = []
RUN_KINDS: dict[str, RunKind] = {}

OVERVIEW_PANELS: list[str] = []  # (request, access) -> HTML
SUBJECT_PANELS: list[str] = []  # (request, access, subject) -> HTML
SIGNATURE_PANELS: list[str] = []  # (request, access, stored_signature) -> HTML

EXPORTERS: list[str] = []  # (study, with_ink) -> iterable of Table and TextFile
REPORT_SECTIONS: list[str] = []  # (study, with_ink) -> HTML
# () -> anything; each web process runs these in the background, so that its first pages are quick too
WARM_UPS = ["sigstudy.results.plotly_js.plotly_gzipped"]
QUALITY_CHECKS: list[str] = []  # (study, subject ids) -> None; after their signatures were edited or removed
ERASERS: list[str] = []  # (subject) -> None; removes what does not cascade from the subject


def call_each(functions: list[str], *arguments: Any) -> list[Any]:
    loaded: list[Callable[..., Any]] = [import_string(path) for path in functions]
    return [function(*arguments) for function in loaded]
