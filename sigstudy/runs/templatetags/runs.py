import shutil
from typing import Any

from django import template
from django.conf import settings
from django.template import Context

from sigstudy.runs.gaps import gaps_in
from sigstudy.runs.models import Run
from sigstudy.runs.rules import awaited_runs, default_runs
from sigstudy.runs.workers import live_workers

register = template.Library()


@register.inclusion_tag("runs/progress.html", takes_context=True)
def run_progress(context: Context, run: Run) -> dict[str, Any]:
    """A live progress bar that reloads the page when the run ends; or why it stopped short."""
    no_worker = run.state == Run.State.ACTIVE and not live_workers().exists()
    disk_full = no_worker and shutil.disk_usage(settings.DATA_DIR).free < 2**20
    return _shared(context) | {
        "run": run,
        "no_worker": no_worker,
        "disk_full": disk_full,
        "may_control": run.right_to_control(context["access"].user) in context["access"].rights,
    }


@register.inclusion_tag("runs/state.html", takes_context=True)
def run_state(context: Context, run: Run | None, kind: str = "") -> dict[str, Any]:
    """All that a reader must know of the run behind a page, and of the work that will replace it."""
    study, coming = context["study"], None
    if run is None or (run.default_since and run.outdated):
        wanted = run.kind if run else kind
        awaited = (each for each in awaited_runs(study) if each.kind == wanted or not each.is_analysis)
        coming = next((each for each in awaited if each != run), None)
    if run is None and coming is None:  # an upload may be on its way in, and the analyses will follow it
        coming = study.runs.filter(state=Run.State.ACTIVE).first()
    gaps = gaps_in(study, [run] if run else []) if run is None or run.is_analysis else None
    return _shared(context) | {"run": run, "coming": coming, "gaps": gaps}


@register.inclusion_tag("runs/study_work.html", takes_context=True)
def study_work(context: Context) -> dict[str, Any]:
    """What is under way in the study, and what is waiting for someone."""
    study = context["study"]
    runs = [*study.runs.filter(state=Run.State.ACTIVE), *awaited_runs(study)]
    return _shared(context) | {"runs": dict.fromkeys(runs), "gaps": gaps_in(study, default_runs(study))}


def _shared(context: Context) -> dict[str, Any]:
    return {name: context[name] for name in ("access", "study", "csrf_token")}
