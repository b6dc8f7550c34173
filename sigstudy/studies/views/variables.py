"""A study's variables, for its admins."""

from collections import Counter, defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from sigstudy.pages import form_page, paginate, posted, search
from sigstudy.pen.metadata.roster import Roster
from sigstudy.pen.variables import SESSION, SUBJECT, Kind
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.models import StoredVariable
from sigstudy.studies.roles import Right
from sigstudy.studies.roster import roster_of
from sigstudy.studies.variable_editing import remove_variable, save_variable
from sigstudy.studies.variable_forms import VariableForm

_LEVELS_SHOWN = 5
_STRIPS = "every analysis that holds its values keeps only its summary, and the default ones run again."


@study_view(Right.MANAGE)
def variable_list(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    page = paginate(request, search(request, study.variables.order_by("pk"), "name", "label"))
    rows = _summaries(roster_of(study, study.subjects.all()), list(page)) if page else []
    return render(request, "studies/variables.html", {"page": page, "rows": rows})


def _summaries(roster: Roster, variables: list[StoredVariable]) -> list[dict[str, Any]]:
    places = {
        SUBJECT: [roster.texts(code) for code in roster.subjects],
        SESSION: [roster.texts(code, label) for code, labels in roster.labels.items() for label in labels],
    }
    rows = []
    for variable in variables:
        kind, own = Kind(variable.kind), places[variable.of]
        texts = Counter(each[variable.name] for each in own if variable.name in each)
        values = defaultdict[Any, list[str]](list)
        for text in texts:
            if (value := kind.read(text)) is not None:
                values[value].append(text)
        row: dict[str, Any] = {"variable": variable, "places": len(own)}
        row["given"] = sum(texts[text] for spellings in values.values() for text in spellings)
        if kind == Kind.CATEGORY:
            row |= {"levels": texts.most_common(_LEVELS_SHOWN), "more": len(texts) > _LEVELS_SHOWN}
        elif values and kind != Kind.TEXT:
            row["range"] = values[min(values)][0], values[max(values)][0]
        rows.append(row)
    return rows


@study_view(Right.MANAGE)
def edit(request: HttpRequest, access: Access, variable_id: int | None = None) -> HttpResponse:
    study, back = access.study, reverse("studies:variables", args=[access.study.pk])
    if variable_id:
        variable = get_object_or_404(study.variables, pk=variable_id)
        title = f"Edit variable {variable}"
        text = f"If it becomes a date or text, {_STRIPS}" * Kind(variable.kind).analysable
    else:
        variable = StoredVariable(study=study, kind=Kind.NUMBER.value, of=SUBJECT)
        title, text = "New variable", "Then give its values with Edit on a subject or session, or in a table."
    form = VariableForm(posted(request), instance=variable)
    if form.is_valid():
        _tell_of_stripped(request, save_variable(access, form))
        return redirect(back)
    return form_page(request, form, title, text=text, back=back)


@study_view(Right.MANAGE)
def remove(request: HttpRequest, access: Access, variable_id: int) -> HttpResponse:
    variable = get_object_or_404(access.study.variables, pk=variable_id)
    form, back = forms.Form(posted(request)), reverse("studies:variables", args=[access.study.pk])
    if form.is_valid():
        _tell_of_stripped(request, remove_variable(access, variable))
        return redirect(back)
    text = f"Its values go for good, and {_STRIPS} Backups and exports that were taken still hold the values."
    return form_page(
        request, form, f"Remove variable {variable}", text=text, back=back, submit="Remove", danger=True
    )


def _tell_of_stripped(request: HttpRequest, count: int) -> None:
    if count:
        messages.info(request, f"Analyses that held its values, and now keep only their summary: {count:,}.")


urlpatterns = [
    path("variables/", variable_list, name="variables"),
    path("variables/new/", edit, name="new_variable"),
    path("variables/<int:variable_id>/", edit, name="edit_variable"),
    path("variables/<int:variable_id>/remove/", remove, name="remove_variable"),
]
