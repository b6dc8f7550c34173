"""The report: one HTML file that needs nothing else."""

from pathlib import Path

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.module_loading import import_string

from sigstudy import __version__
from sigstudy.results.export import Extras
from sigstudy.results.plotly_js import plotly_source
from sigstudy.runs.gaps import Gaps, gaps_in
from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.runs.models import Run
from sigstudy.studies.models import Study


def render_report(study: Study, runs: list[Run], extras: Extras) -> str:
    sections = [import_string(RUN_KINDS[run.kind].report_section)(run, extras) for run in runs]
    return render_sections(study, runs, sections, gaps_in(study, runs))


def render_sections(study: Study, runs: list[Run], sections: list[str], gaps: Gaps | None = None) -> str:
    """It reads no database, so the study and the runs need not be stored."""
    context = {
        "study": study,
        "sections": sections,
        "runs": runs,
        "gaps": gaps,
        "version": __version__,
        "now": timezone.now(),
        "styles": report_styles(),
        "scripts": [plotly_source().decode(), _static("charts.js")],
    }
    return render_to_string("results/report.html", context)


def report_styles() -> list[str]:
    return [_static(name) for name in ("base.css", "components.css", "report.css")]


def _static(name: str) -> str:
    path: Path = settings.PACKAGE_DIR / "static" / "sigstudy" / name
    return path.read_text(encoding="utf-8")
