"""The two kinds of ageing run, and the settings that they record."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from ageing.fits.settings import study_fit_settings
from ageing.methods.statistics.options import AgeGroup, Options
from sigstudy import __version__
from sigstudy.runs.lifecycle import latest_default_run, start_run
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


def default_settings(study: Study) -> Settings:
    return {
        "fit": study_fit_settings(study),
        "choices": study.settings.get(ANALYSIS, stored_choices(Options())),
    }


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


def find_equal_run(study: Study, kind: str, settings: Settings, revision: int) -> Run | None:
    runs = study.runs.filter(kind=kind, revision=revision, version=__version__, erased=False).order_by("-pk")
    return next((run for run in runs.defer("summary") if run.settings == settings), None)


def request_run(study: Study, kind: str, settings: Settings, user: User) -> Run:
    """Starts a run, unless one that would give the same numbers is done or under way."""
    run = find_equal_run(study, kind, settings, study.revision)
    if run and run.state in (Run.State.ACTIVE, Run.State.DONE):
        return run
    return start_run(study, kind, settings, user=user)


def cutoff_check_settings(analysis: Run) -> Settings:
    cutoffs = sorted({*CUTOFFS_HZ, analysis.settings["fit"]["cutoff_hz"]})
    return analysis.settings | {"cutoffs_hz": cutoffs}


def cutoff_check_of(analysis: Run) -> Run | None:
    return find_equal_run(analysis.study, CUTOFF_CHECK, cutoff_check_settings(analysis), analysis.revision)


@transaction.atomic
def make_default(run: Run, user: User) -> None:
    """From now on the dashboards, exports and report use this run's choices."""
    save_setting(run.study, ANALYSIS, run.settings["choices"])
    audit(run.study, user, "settings changed", f"the choices of run {run.pk} are the ageing default")
    run.study.runs.filter(kind=ANALYSIS, automatic=True).exclude(state=Run.State.DONE).delete()
    start_run(run.study, ANALYSIS, default_settings(run.study), automatic=True)


def exportable_run(study: Study) -> Run | None:
    """The default analysis, unless it holds someone who has since withdrawn consent."""
    run = latest_default_run(study, ANALYSIS)
    return None if run is None or study.subjects.filter(withdrawn_at__gte=run.created_at).exists() else run
