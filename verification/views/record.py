"""A decision as one page that needs nothing else. It travels inside the answer, so nothing is stored."""

import hashlib
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import slugify

from sigstudy import __version__
from sigstudy.results.export import download_name
from sigstudy.results.report import report_styles
from sigstudy.studies.access import Access

_STATIC = Path(__file__).parents[1] / "static" / "verification"


def record_of(context: dict[str, Any], access: Access, upload: UploadedFile) -> dict[str, str]:
    """Its file's name and its HTML, from the `context` of the decision's page."""
    now, checksum = timezone.localtime(), hashlib.sha256()
    for chunk in upload.chunks():
        checksum.update(chunk)
    styles = [(_STATIC / name).read_text(encoding="utf-8") for name in ("verification.css", "decision.css")]
    own = {
        "study": access.study,
        "member": access.user,
        "now": now,
        "version": __version__,
        "checksum": checksum.hexdigest(),
        "styles": report_styles() + styles,
        "in_record": True,
    }
    shown = {name: value for name, value in context.items() if name != "fitting_evaluation"}  # it is a form
    ending = f"{slugify(context['subject'].code) or 'subject'}-decision-{now:%Y%m%d-%H%M%S}.html"
    return {
        "name": download_name(access.study, ending),
        "html": render_to_string("verification/record.html", shown | own),
    }
