"""Declaring a study's primary outcomes."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from ageing.methods.parameters import PARAMETERS
from ageing.pages.families import labels
from ageing.runs import declare_primary, default_options
from sigstudy.pages import form_page, posted
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right

MOST_OUTCOMES = 5
_TEXT = (
    "Hundreds of tests can bury a planned one. The tests of these measures are corrected as a family of "
    "their own, apart from the others. Declare them before you see results: the report says when, and "
    "how many recordings the study then held."
)


@study_view(Right.MANAGE)
def primary_outcomes(request: HttpRequest, access: Access) -> HttpResponse:
    study, declared = access.study, default_options(access.study).primary
    recorded = study.signatures.values_list("task", flat=True).distinct()
    tasks = sorted({*recorded, *(outcome.rpartition(": ")[0] for outcome in declared)} or {SIGNATURE})
    choices = [
        (
            f"{task}: {family}" if len(tasks) > 1 else family,
            [(f"{task}: {key}", label + f" ({task})" * (len(tasks) > 1)) for key, label in own.items()],
        )
        for task in tasks
        for family, own in labels([key for key, each in PARAMETERS.items() if not each.untested]).items()
    ]
    names = [f"outcome_{number + 1}" for number in range(MOST_OUTCOMES)]
    form = forms.Form(posted(request), initial=dict(zip(names, declared, strict=False)))
    form.fields = {
        name: forms.ChoiceField(
            label=name.capitalize().replace("_", " "), choices=[("", "None"), *choices], required=False
        )
        for name in names
    }
    if not form.is_valid():
        back = reverse("ageing:compare", args=[study.pk])
        return form_page(request, form, "Primary outcomes", back=back, submit="Declare", text=_TEXT)
    chosen = list(dict.fromkeys(filter(None, form.cleaned_data.values())))
    if set(chosen) != set(declared):
        declare_primary(study, chosen, access.user)
        messages.success(
            request, "The primary outcomes are declared." if chosen else "No outcome is primary."
        )
    return redirect("ageing:compare", study.pk)
