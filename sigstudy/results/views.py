import io
import tempfile
import zipfile

from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from sigstudy.results.export import write_export
from sigstudy.results.plotly_js import plotly_gzipped, plotly_source
from sigstudy.results.report import render_report
from sigstudy.runs.lifecycle import latest_default_runs
from sigstudy.runs.models import Run
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.changes import audit
from sigstudy.studies.roles import Right


def plotly_js(request: HttpRequest, version: str) -> HttpResponse:
    """The version in the URL lets the browser keep it for good."""
    headers = {"Cache-Control": "private, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    content_type = "text/javascript; charset=utf-8"
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(plotly_gzipped(), content_type, headers=headers | {"Content-Encoding": "gzip"})
    return HttpResponse(plotly_source(), content_type, headers=headers)


@study_view(Right.ANALYSE)
def export_page(request: HttpRequest, access: Access) -> HttpResponse:
    context = {
        "runs": latest_default_runs(access.study),
        "unfinished": access.study.runs.filter(automatic=True).exclude(state=Run.State.DONE),
    }
    return render(request, "results/export.html", context)


@study_view(Right.ANALYSE)
@require_POST
def tables(request: HttpRequest, access: Access) -> FileResponse:
    with_ink = _begin_export(request, access, "tables")
    archive = tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        write_export(
            access.study,
            with_ink,
            lambda name: io.TextIOWrapper(zipped.open(name, "w", force_zip64=True), "utf-8", newline=""),
        )
    archive.seek(0)
    return FileResponse(archive, as_attachment=True, filename=_file_name(access, "tables.zip"))


@study_view(Right.ANALYSE)
@require_POST
def report(request: HttpRequest, access: Access) -> HttpResponse:
    page = render_report(access.study, _begin_export(request, access, "report"))
    disposition = content_disposition_header(True, _file_name(access, "report.html"))
    return HttpResponse(page, headers={"Content-Disposition": disposition})


def _begin_export(request: HttpRequest, access: Access, what: str) -> bool:
    """Checks and logs the export, and says whether it includes ink."""
    with_ink = "with_ink" in request.POST
    if with_ink:
        access.require(Right.INK)
    audit(access.study, access.user, "export", f"{what}, {'with' if with_ink else 'without'} ink")
    return with_ink


def _file_name(access: Access, ending: str) -> str:
    return f"{slugify(access.study.name) or 'study'}-{ending}"
