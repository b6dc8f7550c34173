"""Answering a preview's questions, and correcting how its files are read."""

from dataclasses import asdict

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from sigstudy.pages import form_page, posted
from sigstudy.pen import ReadError, read_bytes
from sigstudy.pen.errors import UnknownColumns
from sigstudy.pen.headings import columns_named
from sigstudy.pen.metadata.dates import ORDERS
from sigstudy.pen.text import CODE_PAGES
from sigstudy.pen.walking import printable
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.order_form import EXPLANATION, OrderForm
from sigstudy.studies.roles import Right
from sigstudy.uploads.forms import ColumnsForm, PatternForm, ReadingForm
from sigstudy.uploads.models import Upload
from sigstudy.uploads.preview import corrections
from sigstudy.uploads.preview.corrections import known_columns
from sigstudy.uploads.preview.steps import correct, state_order
from sigstudy.uploads.views.access import sees_staged_ink, upload_view


@upload_view(changes=True)
def reading(request: HttpRequest, access: Access, upload: Upload, variety: str) -> HttpResponse:
    if not (count := upload.readings.filter(variety=variety).count()):
        raise Http404
    earlier = upload.corrections.get("varieties", {}).get(variety, {})
    form = ReadingForm(posted(request), initial=earlier)
    if form.is_valid():
        told = earlier | {"rate_hz": form.cleaned_data["rate_hz"]}
        correct(
            upload,
            access.user,
            varieties={variety: told if "rate_only" in request.POST else form.cleaned_data},
        )
        return redirect(upload)
    text = (
        f"This applies to the files of this layout in this upload: {count:,}. The originals stay as they are."
    )
    back = upload.get_absolute_url()
    return form_page(
        request, form, "Correct how these files are read", text=text, back=back, submit="Read again"
    )


@upload_view(changes=True)
def columns(request: HttpRequest, access: Access, upload: Upload, variety: str) -> HttpResponse:
    example = get_object_or_404(upload.files, pk__in=upload.readings.filter(variety=variety).values("pk")[:1])
    table = _unknown_table(bytes(example.data), example.name)
    headings = [printable(heading[:60]) for heading in table.headings]
    named = columns_named(table.headings)
    mapped = known_columns(upload).get(variety)
    initial = mapped["columns"] if mapped else asdict(named) if named else {}
    form = ColumnsForm(posted(request), headings, initial)
    if form.is_valid():
        correct(upload, access.user, columns={variety: {"headings": headings, "columns": form.cleaned_data}})
        return redirect(upload)
    rows = table.first_rows if sees_staged_ink(access, upload) else ()
    context = {"upload": upload, "form": form, "name": example.name, "headings": headings, "rows": rows}
    return render(request, "uploads/columns.html", context)


def _unknown_table(data: bytes, name: str) -> UnknownColumns:
    try:
        read_bytes(data, name)
    except ReadError as error:
        if isinstance(error, UnknownColumns):
            return error
    raise Http404


@study_view(Right.MANAGE)
@require_POST
def forget_columns(request: HttpRequest, access: Access, variety: str) -> HttpResponse:
    corrections.forget_columns(access.study, variety=variety)
    return redirect("uploads:new", access.study.pk)


@upload_view(changes=True)
def pattern(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    form = PatternForm(posted(request), initial={"pattern": upload.corrections.get("pattern", "")})
    if form.is_valid():
        correct(upload, access.user, pattern=form.cleaned_data["pattern"])
        return redirect(upload)
    names = upload.readings.exclude(layout="").order_by("subject", "pk").values_list("name", flat=True)[:3]
    text = f"Describe the end of the files’ paths, which look like this: {', '.join(names)}"
    back = upload.get_absolute_url()
    return form_page(request, form, "Assign files by a pattern", text=text, back=back, submit="Apply")


@upload_view(changes=True)
@require_POST
def dates(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    if (order := request.POST.get("order")) in ORDERS:
        correct(upload, access.user, date_order=order)
    return redirect(upload)


@upload_view(changes=True)
@require_POST
def writers(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    if (answer := request.POST.get("writers")) in ("same", "apart"):
        correct(upload, access.user, writers=answer)
    return redirect(upload)


@upload_view(changes=True)
@require_POST
def encoding(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    if (code_page := request.POST.get("encoding")) in CODE_PAGES:
        correct(upload, access.user, tables={"encoding": code_page})  # a manifest may name other subjects now
    return redirect(upload)


@upload_view(changes=True)
def order(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    known = list(dict.fromkeys([*upload.corrections.get("order", ()), *access.study.session_order]))
    form = OrderForm(posted(request), known, upload.tables.get("unordered", []))
    if not form.fields:
        return redirect(upload)
    if form.is_valid():
        state_order(upload, form.order)
        return redirect(upload)
    return form_page(request, form, "Order of sessions", text=EXPLANATION, back=upload.get_absolute_url())
