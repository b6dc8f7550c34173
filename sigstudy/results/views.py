from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from sigstudy.results.export import download_name, study_files, zip_response
from sigstudy.results.plotly_js import plotly_gzipped, plotly_source
from sigstudy.results.report import render_report
from sigstudy.runs.lifecycle import latest_default_runs, unfinished_default_runs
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
        "unfinished": unfinished_default_runs(access.study),
    }
    return render(request, "results/export.html", context)


@study_view(Right.ANALYSE)
@require_POST
def download(request: HttpRequest, access: Access, what: str) -> HttpResponseBase:
    study, with_ink = access.study, "with_ink" in request.POST
    if with_ink:
        access.require(Right.INK)
    if unfinished_default_runs(study):  # the results at hand may hold a subject who has since withdrawn
        return redirect("results:export", study.pk)
    audit(study, access.user, "export", f"{what}, {'with' if with_ink else 'without'} ink")
    if what == "tables":
        return zip_response(study, study_files(study, with_ink), latest_default_runs(study), "tables.zip")
    disposition = content_disposition_header(True, download_name(study, "report.html"))
    return HttpResponse(render_report(study, with_ink), headers={"Content-Disposition": disposition})
