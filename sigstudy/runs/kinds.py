"""The kinds of background work. Apps add theirs in `AppConfig.ready`, with functions by dotted path."""

from dataclasses import dataclass
from typing import Any

from django.utils.module_loading import import_string

from sigstudy.studies.models import Study


@dataclass(frozen=True)
class RunKind:
    title: str
    first_step: str  # (job) -> None
    url_name: str = ""  # the page of one run; takes the study's id and the run's
    is_analysis: bool = True  # other work, such as unpacking an upload, goes first and has no provenance
    changes_data: bool = False  # in several steps, so the default analyses wait until it ends
    resume_check: str = ""  # (access, run) -> None; raises PermissionDenied
    basis: str = ""  # (study) -> the settings that nobody chooses for one run: the study's, and versions
    default_choices: str = ""  # (study) -> settings; a kind that has this runs whenever the data changes
    export: str = ""  # (default run, Extras) -> the tables and text files for a study's export
    report_section: str = ""  # (default run, Extras) -> HTML

    def basis_in(self, study: Study) -> dict[str, Any]:
        return import_string(self.basis)(study) if self.basis else {}


RUN_KINDS: dict[str, RunKind] = {}


def kinds_that_change_data() -> list[str]:
    return [name for name, kind in RUN_KINDS.items() if kind.changes_data]
