"""Answering the preview's questions about side tables."""

from dataclasses import asdict, replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from sigstudy.pages import paginate, posted
from sigstudy.pen.metadata.table_answers import TableAnswers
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
    """Says that a column's commas are decimals or, without one, takes back every answer about the tables."""
    name, answers = request.POST.get("decimals"), answers_of(upload)
    if name is None:
        return _answer(upload, TableAnswers())
    asked = [each["name"] for each in upload.tables.get("columns", []) if each["unclear"]]
    numbers = {name: Kind.NUMBER.value} if name in asked else {}
    return _answer(upload, replace(answers, types={**answers.types, **numbers}))


urlpatterns = [
    path("<int:upload_id>/tables/columns/", columns, name="table_columns"),
    path("<int:upload_id>/tables/codes/", codes, name="table_codes"),
    path("<int:upload_id>/tables/answer/", answer, name="table_answer"),
]
