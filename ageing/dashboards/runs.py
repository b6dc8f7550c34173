"""The two kinds of ageing run, and the settings that they record."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from ageing.fits.settings import study_fit_settings
from ageing.methods.statistics.options import AgeGroup, Options
from sigstudy import __version__
from sigstudy.runs.lifecycle import start_run
from sigstudy.runs.models import Run
from sigstudy.studies.changes import audit, save_setting
from sigstudy.studies.models import Study

ANALYSIS = "ageing"
CUTOFF_CHECK = "ageing-cutoffs"
CUTOFFS_HZ = (6.0, 10.0, 15.0, 20.0)

Settings = dict[str, Any]


def stored_choices(options: Options) -> Settings:
    """As they come back from JSON, so that equal choices compare equal. The seed is the run's own field."""
    choices = asdict(options) | {"groups": [list(group) for group in options.groups]}
    del choices["seed"]
    return choices


def options_of(run: Run) -> Options:
    choices = run.settings["choices"]
    return Options(
        **choices | {"groups": tuple(AgeGroup(*ages) for ages in choices["groups"])}, seed=run.seed
    )


def default_choices(study: Study) -> Settings:
    return study.settings.get(ANALYSIS, stored_choices(Options()))


def analysis_settings(study: Study, choices: Settings | None = None) -> Settings:
    return {"fit": study_fit_settings(study), "choices": choices or default_choices(study)}


def describe_filters(options: Options) -> list[str]:
    """Empty when the analysis takes everyone."""
    wanted = {
        f"sex {options.sex}": options.sex,
        f"hand {options.hand}": options.hand,
        f"device {options.device}": options.device,
        f"first seen at {options.min_age} or older": options.min_age is not None,
        f"first seen at {options.max_age} or younger": options.max_age is not None,
    }
    return [words for words, chosen in wanted.items() if chosen]


def _find_equal_run(study: Study, kind: str, settings: Settings, revision: int) -> Run | None:
    runs = study.runs.filter(kind=kind, revision=revision, version=__version__, erased=False).order_by("-pk")
    return next((run for run in runs.defer("summary") if run.settings == settings), None)


def request_run(study: Study, kind: str, settings: Settings, user: User) -> Run:
    """Starts a run, unless one that would give the same numbers is done or under way."""
    run = _find_equal_run(study, kind, settings, study.revision)
    if run and run.state in (Run.State.ACTIVE, Run.State.DONE):
        return run
    return start_run(study, kind, settings, user=user)


def cutoff_check_settings(settings: Settings) -> Settings:
    return settings | {"cutoffs_hz": sorted({*CUTOFFS_HZ, settings["fit"]["cutoff_hz"]})}


def cutoff_check_of(analysis: Run) -> Run | None:
    """The latest check of the same data with the same settings."""
    settings = cutoff_check_settings(analysis.settings)
    return _find_equal_run(analysis.study, CUTOFF_CHECK, settings, analysis.revision)


@transaction.atomic
def make_default(run: Run, user: User) -> None:
    """From now on the dashboards, exports and report use this run's choices."""
    save_setting(run.study, ANALYSIS, run.settings["choices"])
    audit(run.study, user, "settings changed", f"the choices of run {run.pk} are the ageing default")
    run.study.runs.filter(kind=ANALYSIS, automatic=True).exclude(state=Run.State.DONE).delete()
    start_run(run.study, ANALYSIS, analysis_settings(run.study), automatic=True)
