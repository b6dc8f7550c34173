"""Answering the preview's questions about side tables."""

from dataclasses import asdict, replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from sigstudy.pages import paginate, posted
from sigstudy.pen.metadata.table_answers import THOUSANDS, TableAnswers
from sigstudy.pen.variables import Kind
from sigstudy.studies.access import Access
from sigstudy.studies.roles import Right
from sigstudy.uploads.models import Upload
from sigstudy.uploads.preview.plan import answers_of, take_stock
from sigstudy.uploads.states import holding
from sigstudy.uploads.table_forms import CodesForm, ColumnsForm
from sigstudy.uploads.views.access import upload_view

_PER_PAGE = 100


def _answer(upload: Upload, answers: TableAnswers) -> HttpResponse:
    with holding(upload, Upload.State.PREVIEW):
        upload.set(corrections=upload.corrections | {"tables": asdict(answers)})
        take_stock(upload)
    return redirect(upload)


@upload_view(changes=True)
def columns(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    page = paginate(request, upload.tables.get("columns", []), _PER_PAGE)
    form = ColumnsForm(posted(request), list(page), answers_of(upload), Right.MANAGE in access.rights)
    if form.is_valid():
        return _answer(upload, form.answered())
    return render(request, "uploads/table_columns.html", {"upload": upload, "form": form, "page": page})


@upload_view(changes=True)
def codes(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    page = paginate(request, upload.tables.get("matches", []), _PER_PAGE)
    form = CodesForm(posted(request), list(page), answers_of(upload))
    if form.is_valid():
        return _answer(upload, form.answered())
    return render(request, "uploads/table_codes.html", {"upload": upload, "form": form, "page": page})


@upload_view(changes=True)
@require_POST
def answer(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    """Takes an answer to the preview's own questions or, without one, takes back all about the tables."""
    said, report, answers = request.POST, upload.tables, answers_of(upload)
    if not said.keys() & {"decimals", THOUSANDS, "codes", "sessions"}:
        return _answer(upload, TableAnswers())
    unclear = [each["name"] for each in report.get("columns", []) if each["unclear"]]
    kinds = {"decimals": Kind.NUMBER.value, THOUSANDS: THOUSANDS}
    types = {name: kind for button, kind in kinds.items() for name in unclear if said.get(button) == name}
    codes = [heading for heading in report.get("code_columns", []) if said.get("codes") == heading]
    sessions = {
        label: choice
        for label, offered in report.get("open_sessions", [])
        for choice in (label, *offered)
        if said.get(f"session-{label}") == choice
    }
    return _answer(
        upload,
        replace(
            answers,
            types={**answers.types, **types},
            codes=[*answers.codes, *codes],
            sessions={**answers.sessions, **sessions},
        ),
    )


urlpatterns = [
    path("<int:upload_id>/tables/columns/", columns, name="table_columns"),
    path("<int:upload_id>/tables/codes/", codes, name="table_codes"),
    path("<int:upload_id>/tables/answer/", answer, name="table_answer"),
]
