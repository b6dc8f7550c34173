"""Pieces that many views share."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render


class DateInput(forms.DateInput):
    input_type = "date"


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to."""
    return request.POST if request.method == "POST" else None


def paginate(request: HttpRequest, items: QuerySet[Any] | Sequence[Any], per_page: int = 50) -> Page[Any]:
    return Paginator(items, per_page).get_page(request.GET.get("page"))


def search(request: HttpRequest, records: QuerySet[Any], *fields: str) -> QuerySet[Any]:
    """Those in which any of `fields` contains what was typed into the search box."""
    term = request.GET.get("q", "").replace("\0", "").strip()
    if not term:
        return records
    return records.filter(reduce(or_, (Q(**{f"{field}__icontains": term}) for field in fields)))


def ticked(request: HttpRequest, listed: QuerySet[Any], field: str = "ticked") -> QuerySet[Any]:
    """The records of a list whose boxes were ticked, or all of them if the form's `all` is their number."""
    if "all" not in request.POST:
        return listed.filter(pk__in=ids_in(request.POST.getlist(field)))
    if (seen := request.POST["all"]).isdecimal() and seen != str(listed.count()):
        messages.error(request, "The list has changed since you opened it, so nothing was done.")
        return listed.none()
    return listed


def ids_in(texts: list[str]) -> list[int]:
    return [int(text) for text in texts if text.isdecimal() and len(text) < 19]


def form_page(
    request: HttpRequest,
    form: forms.BaseForm,
    title: str,
    *,
    back: str = "",
    submit: str = "Save",
    text: str = "",
    danger: bool = False,
) -> HttpResponse:
    """A page that is one form."""
    context = {"form": form, "title": title, "back": back, "submit": submit, "text": text, "danger": danger}
    return render(request, "form.html", context)
