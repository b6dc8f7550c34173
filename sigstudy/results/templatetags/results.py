import shutil
from typing import Any

from django import template
from django.conf import settings
from django.template import Context

from sigstudy.results.charts import Chart
from sigstudy.results.plotly_js import plotly_version
from sigstudy.runs.lifecycle import unfinished_default_runs
from sigstudy.runs.models import Run
from sigstudy.runs.workers import live_workers

register = template.Library()


@register.inclusion_tag("results/chart.html", takes_context=True)
def chart(context: Context, chart: Chart) -> dict[str, Any]:
    formats = ("SVG", "PNG", "CSV")
    return {
        "chart": chart,
        "study": context.get("study"),
        "formats": formats,
        "plotly_version": plotly_version(),
    }


@register.inclusion_tag("runs/progress.html", takes_context=True)
def run_progress(context: Context, run: Run) -> dict[str, Any]:
    """A live progress bar that reloads the page when the run ends; or why it stopped short."""
    no_worker = run.state == Run.State.ACTIVE and not live_workers().exists()
    return {
        "run": run,
        "no_worker": no_worker,
        "disk_full": no_worker and shutil.disk_usage(settings.DATA_DIR).free < 2**20,
        "access": context["access"],
        "csrf_token": context["csrf_token"],
    }


@register.inclusion_tag("runs/state.html", takes_context=True)
def run_state(context: Context, run: Run | None, kind: str = "") -> dict[str, Any]:
    """All that a reader must know of the run behind a page, and of the default run that will replace it."""
    coming = None
    if run is None or (run.automatic and run.outdated):
        same_kind = unfinished_default_runs(context["study"]).filter(kind=run.kind if run else kind)
        coming = same_kind.exclude(pk=run.pk if run else 0).first()
    if run is None and coming is None:  # an upload may be on its way in, and the analyses will follow it
        coming = context["study"].runs.filter(state=Run.State.ACTIVE).first()
    return {"run": run, "coming": coming, "access": context["access"], "csrf_token": context["csrf_token"]}
