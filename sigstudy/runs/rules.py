"""When a run is reused, repeated, replaced or kept, and which one is a study's default.

Whether a run is current, and whether its results may be shown, are properties of `Run`.
"""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from sigstudy import __version__
from sigstudy.runs.kinds import RUN_KINDS, kinds_that_change_data
from sigstudy.runs.lifecycle import after_all_defaults, end_run, resume_run, start_run
from sigstudy.runs.models import SUPERSEDED, Run
from sigstudy.runs.stripping import strip
from sigstudy.studies import signals
from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import Study

OWN_INPUTS = "own_inputs"  # the setting of an analysis that was given its inputs, and does not read the study


@transaction.atomic
def request_run(
    study: Study, kind: str, choices: Mapping[str, Any], user: User | None, *, seed: int = 0, title: str = ""
) -> Run:
    """An analysis of today's data and settings. One that is done or under way is not started again."""
    study = lock_study(study.pk)
    settings = {**choices, **RUN_KINDS[kind].basis_in(study)}
    today = study.runs.filter(revision=study.revision, version=__version__)
    equal = _find_equal(today.filter(state__in=[Run.State.ACTIVE, Run.State.DONE]), kind, settings, seed)
    if equal is None:
        return start_run(study, kind, settings, user=user, title=title, seed=seed)
    keep_run(equal)
    return equal


@transaction.atomic
def keep_run(run: Run) -> None:
    """An automatic run that someone has exported or chosen keeps its results when another replaces it."""
    lock_study(run.study_id)
    Run.objects.filter(pk=run.pk, automatic=True, stripped="").update(kept=True)


def companion_of(run: Run, kind: str, settings: Mapping[str, Any]) -> Run | None:
    """The latest run with these settings that read the same data as `run`, in the same release."""
    alike = run.study.runs.filter(revision=run.revision, version=run.version)
    return _find_equal(alike, kind, settings, run.seed)


def current_runs(study: Study, kind: str) -> list[Run]:
    """Those that are done or under way, the newest first."""
    runs = study.runs.filter(kind=kind, revision=study.revision, state__in=[Run.State.ACTIVE, Run.State.DONE])
    return [run for run in runs.order_by("-pk") if not run.outdated]


def _find_equal(runs: QuerySet[Run], kind: str, settings: Mapping[str, Any], seed: int) -> Run | None:
    candidates = runs.filter(kind=kind, seed=seed, stripped="").defer("summary").order_by("-pk")
    return next((run for run in candidates if run.settings == settings), None)


@transaction.atomic
def cancel_run(run: Run) -> None:
    lock_study(run.study_id)
    if Run.objects.filter(pk=run.pk, state=Run.State.ACTIVE).exists():
        end_run(run, Run.State.CANCELLED)
        after_ending(run)


@transaction.atomic
def retry_run(run: Run, user: User | None) -> Run:
    """Resumes a run that stopped short. An analysis that is done or outdated is repeated on today's data."""
    study = lock_study(run.study_id)
    run = study.runs.get(pk=run.pk)
    is_stale = run.outdated and not (run.settings.get(OWN_INPUTS) and not run.stripped)
    if run.is_analysis and run.state != Run.State.ACTIVE and (run.state == Run.State.DONE or is_stale):
        return request_run(study, run.kind, run.settings, user, seed=run.seed, title=run.title)
    if run.state in (Run.State.FAILED, Run.State.CANCELLED):
        resume_run(run)
    return run


def default_run(study: Study, kind: str) -> Run | None:
    """The finished run that the dashboards show. It may be outdated while its successor is under way."""
    return _defaults(study).filter(kind=kind, state=Run.State.DONE).last()


def default_runs(study: Study) -> list[Run]:
    return [
        run for name, kind in RUN_KINDS.items() if kind.default_choices and (run := default_run(study, name))
    ]


def awaited_runs(study: Study) -> list[Run]:
    """What stands between the study and current default results: under way, failed or cancelled."""
    return [
        *_changing_data(study).filter(state=Run.State.ACTIVE),
        *_defaults(study).exclude(state=Run.State.DONE),
    ]


def stopped_changes(study: Study) -> QuerySet[Run]:
    """Work that left the study halfway through a change."""
    return _changing_data(study).filter(state__in=[Run.State.FAILED, Run.State.CANCELLED])


def data_is_changing(study: Study) -> bool:
    return _changing_data(study).filter(state=Run.State.ACTIVE).exists()


@transaction.atomic
def make_default(run: Run) -> None:
    """The dashboards show this finished run at once. Save its choices as the study's default first."""
    lock_study(run.study_id)
    _defaults(run.study).filter(kind=run.kind).exclude(state=Run.State.DONE).delete()
    Run.objects.filter(pk=run.pk).update(default_since=after_all_defaults(run.study))
    keep_run(run)
    refresh_defaults(run.study)


@transaction.atomic
def refresh_defaults(study: Study) -> None:
    """Starts each default analysis that is not current, and drops its unfinished forerunners."""
    study = lock_study(study.pk)
    for name in _kinds_behind(study):
        _defaults(study).filter(kind=name).exclude(state=Run.State.DONE).delete()
        if not data_is_changing(study):
            kind = RUN_KINDS[name]
            settings = import_string(kind.default_choices)(study) | kind.basis_in(study)
            start_run(study, name, settings, automatic=True)


def _kinds_behind(study: Study) -> list[str]:
    if not (study.signatures.exists() or _defaults(study).exists()):
        return []
    names = [name for name, kind in RUN_KINDS.items() if kind.default_choices]
    newest = {name: _defaults(study).filter(kind=name).defer("summary").last() for name in names}
    return [name for name, run in newest.items() if run is None or run.outdated]


def after_ending(run: Run) -> None:
    if run.changes_data:  # however it ends, the default analyses follow what it left
        refresh_defaults(run.study)
    elif run.automatic and run.state == Run.State.DONE:
        _strip_forerunners(run)


def _strip_forerunners(run: Run) -> None:
    unused = run.study.runs.filter(kind=run.kind, automatic=True, kept=False, stripped="", pk__lt=run.pk)
    strip(run.study, list(unused.defer("summary")), SUPERSEDED)


def catch_up_with_release() -> None:
    """A new release may compute differently, so it finishes no analysis of another, and analyses again."""
    for study in Study.objects.all():
        signals.catching_up.send(study)
        of_others = study.runs.filter(state=Run.State.ACTIVE).exclude(version=__version__)
        analyses = [run for run in of_others if run.is_analysis]
        # Most commands find nothing to do, and then must not wait for the lock.
        if analyses or (_kinds_behind(study) and not data_is_changing(study)):
            with transaction.atomic():
                lock_study(study.pk)
                for run in analyses:
                    end_run(run, Run.State.CANCELLED, "sigstudy was upgraded while this was running.")
                refresh_defaults(study)


def _defaults(study: Study) -> QuerySet[Run]:
    return study.runs.exclude(default_since=None).order_by("default_since", "pk")


def _changing_data(study: Study) -> QuerySet[Run]:
    return study.runs.filter(kind__in=kinds_that_change_data())
