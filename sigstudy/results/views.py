from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from sigstudy.pen.writing import WRITERS
from sigstudy.results.columns import INPUTS_FILE
from sigstudy.results.export import (
    Extras,
    download_name,
    exportable_runs,
    ink_response,
    log_export,
    sharing_response,
    stored_file,
    study_files,
    zip_response,
)
from sigstudy.results.ink import log_ink_export
from sigstudy.results.plotly_js import plotly_gzipped, plotly_source
from sigstudy.results.report import render_report
from sigstudy.results.sharing.files import variables_shared
from sigstudy.results.tables import csv_text
from sigstudy.runs.gaps import gaps_in
from sigstudy.runs.rules import awaited_runs
from sigstudy.runs.storage import INPUTS
from sigstudy.studies.access import Access, study_view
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
    study, runs = access.study, exportable_runs(access.study)
    context = {"runs": runs, "awaited": awaited_runs(study), "gaps": gaps_in(study, runs)}
    return render(request, "results/export.html", context | {"shared": variables_shared(runs).items()})


@study_view(Right.ANALYSE, locks=False)
@require_POST
def download(request: HttpRequest, access: Access, what: str) -> HttpResponseBase:
    study = access.study
    identified, for_sharing = "identified" in request.POST and what == "tables", "for_sharing" in request.POST
    if for_sharing and what != "tables":
        raise BadRequest("Only the tables have a form for sharing.")
    try:
        extras = Extras("with_ink" in request.POST, identified, for_sharing)
    except ValueError as error:
        raise BadRequest(error) from error
    access.require(*[Right.INK] * extras.ink, *[Right.MANAGE] * extras.identified)
    if not (runs := exportable_runs(study)):
        return redirect("results:export", study.pk)
    log_export(runs, access.user, what, extras)
    if for_sharing:
        return sharing_response(runs)
    if what == "tables":
        ending = "tables-identified.zip" if extras.identified else "tables.zip"
        return zip_response(study, study_files(runs, extras), runs, ending)
    disposition = content_disposition_header(True, download_name(study, "report.html"))
    return HttpResponse(render_report(study, runs, extras), headers={"Content-Disposition": disposition})


@study_view(Right.ANALYSE, Right.INK, locks=False)
@require_POST
def recordings(request: HttpRequest, access: Access) -> HttpResponseBase:
    if (form := request.POST.get("form", "inkml")) not in WRITERS:
        raise BadRequest(f"Recordings are written as {' or '.join(WRITERS)}.")
    log_ink_export(access.study, access.user, form)
    return ink_response(access.study, form)


@study_view(Right.ANALYSE)
def inputs(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = get_object_or_404(access.study.runs, pk=run_id)
    if not run.has_results:
        return redirect("runs:detail", access.study.pk, run.pk)
    log_export([run], access.user, f"inputs of run {run.pk}")
    table = stored_file(run, INPUTS, INPUTS_FILE)
    return HttpResponse(
        csv_text([column.name for column in table.columns], table.rows),
        "text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="run-{run.pk}-inputs.csv"'},
    )
