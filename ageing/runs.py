"""The two kinds of ageing run, and the settings that they record."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, TypedDict

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from ageing.methods.settings import EXTRACTOR_VERSION, FitSettings
from ageing.methods.statistics.options import DEFAULT_GROUPS, AgeGroup, Options
from sigstudy import __version__
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.runs import rules
from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.runs.models import Run
from sigstudy.studies.changes import audit, changing, save_setting
from sigstudy.studies.models import Study

ANALYSIS = "ageing"
CUTOFF_CHECK = "ageing-cutoffs"
CUTOFFS_HZ = (6.0, 10.0, 15.0, 20.0)
_FIT, _PRIMARY = "fit", "primary"


class Choices(TypedDict):
    """The part of a run's settings that a researcher chooses."""

    choices: dict[str, Any]  # the fields of `Options`, but for the seed, which is the run's own


def study_fit_settings(study: Study) -> FitSettings:
    return FitSettings(**study.settings.get(_FIT, {}))


def set_fit_settings(study: Study, settings: FitSettings, user: User | None) -> None:
    with changing(study):
        save_setting(study, _FIT, asdict(settings))
        audit(study, user, "changed fit settings", str(settings))


def fit_settings_of(run: Run) -> FitSettings:
    return FitSettings(run.settings[_FIT]["cutoff_hz"], run.settings[_FIT]["target_snr_db"])


def extractor_of(run: Run) -> int:
    return run.settings[_FIT]["extractor_version"]


def analysis_basis(study: Study) -> dict[str, object]:
    return _basis(study_fit_settings(study), study.settings.get(_PRIMARY))


def _basis(settings: FitSettings, primary: Mapping[str, object] | None) -> dict[str, object]:
    return {_FIT: asdict(settings) | {"extractor_version": EXTRACTOR_VERSION}, _PRIMARY: primary}


def primary_setting(outcomes: list[str], recordings: int) -> dict[str, object]:
    """With when, and how much data there was, so that a reader can judge whether they were planned."""
    declared = {"outcomes": outcomes, "declared": timezone.localdate().isoformat(), "recordings": recordings}
    return {_PRIMARY: declared if outcomes else None}


def declare_primary(study: Study, outcomes: list[str], user: User | None) -> None:
    with changing(study):
        save_setting(study, _PRIMARY, primary_setting(outcomes, study.signatures.count())[_PRIMARY])
        audit(study, user, "primary outcomes declared", ", ".join(outcomes) or "none")


def unstored_run(name: str, options: Options, settings: FitSettings, synthetic: bool) -> Run:
    """For the report of files that are in no study."""
    primary = {"outcomes": options.primary} if options.primary else None
    run = Run(
        kind=ANALYSIS,
        title=RUN_KINDS[ANALYSIS].title,
        settings=as_choices(options) | _basis(settings, primary),
    )
    run.study, run.synthetic = Study(name=name, synthetic=synthetic), synthetic
    run.version, run.finished_at = __version__, timezone.now()
    return run


def summaries_of(run: Run) -> list[dict[str, Any]]:
    """One for each task."""
    return [run.summary, *run.summary.get("other_tasks", ())]


def tasks_of(run: Run) -> list[str]:
    return [summary.get("task", SIGNATURE) for summary in summaries_of(run)]


def check_basis(study: Study) -> dict[str, object]:
    return analysis_basis(study) | {"cutoffs_hz": cutoffs_beside(study_fit_settings(study))}


def cutoffs_beside(settings: FitSettings) -> list[float | None]:
    return sorted({*CUTOFFS_HZ, settings.cutoff_hz}, key=lambda cutoff: cutoff or 0)


def as_choices(options: Options) -> Choices:
    """As they come back from JSON, so that equal choices compare equal."""
    fields = json.loads(json.dumps(asdict(options)))
    del fields["seed"], fields["primary"]
    return {"choices": fields}


def _as_options(fields: dict[str, Any], primary: dict[str, Any] | None, seed: int = 0) -> Options:
    groups = tuple(AgeGroup(*ages) for ages in fields.get("groups", DEFAULT_GROUPS))
    return replace(
        Options(**fields), groups=groups, primary=primary["outcomes"] if primary else (), seed=seed
    )


def options_of(run: Run) -> Options:
    return _as_options(run.settings["choices"], run.settings.get(_PRIMARY), run.seed)


def default_options(study: Study) -> Options:
    return _as_options(study.settings.get(ANALYSIS, {}), study.settings.get(_PRIMARY))


def default_choices(study: Study) -> Choices:
    return as_choices(default_options(study))


def cutoff_check_of(analysis: Run) -> Run | None:
    settings = analysis.settings | {"cutoffs_hz": cutoffs_beside(fit_settings_of(analysis))}
    return rules.companion_of(analysis, CUTOFF_CHECK, settings)


@transaction.atomic
def make_default(run: Run, user: User) -> None:
    """From now on the dashboards, exports and report use this finished run's choices."""
    if options_of(run) != default_options(run.study):
        save_setting(run.study, ANALYSIS, run.settings["choices"])
        audit(run.study, user, "settings changed", f"the choices of run {run.pk} are the ageing default")
        rules.make_default(run)
