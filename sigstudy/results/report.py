"""The report: one HTML file that needs nothing else."""

from pathlib import Path

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone

from sigstudy import __version__
from sigstudy.extensions import REPORT_SECTIONS, call_each
from sigstudy.results.plotly_js import plotly_source
from sigstudy.runs.lifecycle import latest_default_runs
from sigstudy.studies.models import Study


def render_report(study: Study, with_ink: bool) -> str:
    static: Path = settings.PACKAGE_DIR / "static" / "sigstudy"
    styles = [static / name for name in ("base.css", "components.css", "report.css")]
    context = {
        "study": study,
        "sections": call_each(REPORT_SECTIONS, study, with_ink),
        "runs": latest_default_runs(study),
        "version": __version__,
        "now": timezone.now(),
        "styles": [path.read_text(encoding="utf-8") for path in styles],
        "scripts": [plotly_source().decode(), (static / "charts.js").read_text(encoding="utf-8")],
    }
    return render_to_string("results/report.html", context)
