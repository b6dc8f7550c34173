"""The two kinds of ageing run, and the settings that they record."""

from dataclasses import asdict, replace
from typing import Any, TypedDict

from django.contrib.auth.models import User
from django.db import transaction

from ageing.methods.settings import EXTRACTOR_VERSION, FitSettings
from ageing.methods.statistics.options import AgeGroup, Options
from sigstudy.runs import rules
from sigstudy.runs.models import Run
from sigstudy.studies.changes import audit, changing, save_setting
from sigstudy.studies.models import Study

ANALYSIS = "ageing"
CUTOFF_CHECK = "ageing-cutoffs"
CUTOFFS_HZ = (6.0, 10.0, 15.0, 20.0)
_FIT = "fit"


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
    return {_FIT: asdict(study_fit_settings(study)) | {"extractor_version": EXTRACTOR_VERSION}}


def check_basis(study: Study) -> dict[str, object]:
    return analysis_basis(study) | {"cutoffs_hz": cutoffs_beside(study_fit_settings(study))}


def cutoffs_beside(settings: FitSettings) -> list[float | None]:
    return sorted({*CUTOFFS_HZ, settings.cutoff_hz}, key=lambda cutoff: cutoff or 0)


def as_choices(options: Options) -> Choices:
    """As they come back from JSON, so that equal choices compare equal."""
    fields = asdict(options) | {"groups": [list(group) for group in options.groups]}
    del fields["seed"]
    return {"choices": fields}


def _as_options(fields: dict[str, Any], seed: int = 0) -> Options:
    return replace(Options(**fields), groups=tuple(AgeGroup(*ages) for ages in fields["groups"]), seed=seed)


def options_of(run: Run) -> Options:
    return _as_options(run.settings["choices"], run.seed)


def default_options(study: Study) -> Options:
    return _as_options(study.settings[ANALYSIS]) if ANALYSIS in study.settings else Options()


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
