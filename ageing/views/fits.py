"""A study's fits at a glance, and its fit settings."""

from collections import Counter
from dataclasses import asdict

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from ageing.methods import FitSettings
from ageing.methods.settings import CUTOFF_RANGE_HZ, TARGET_RANGE_DB
from ageing.models import Fit
from ageing.runs import default_options, set_fit_settings, study_fit_settings
from sigstudy.pages import form_page, paginate, posted
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.models import Session
from sigstudy.studies.roles import Right


class SettingsForm(forms.Form):
    cutoff_hz = forms.FloatField(
        label="Filter cut-off (Hz)",
        required=False,
        min_value=CUTOFF_RANGE_HZ[0],
        max_value=CUTOFF_RANGE_HZ[1],
        help_text="Leave it empty, and it follows each recording's tempo: about 10 Hz for a usual signature. "
        "A fixed one, from {:g} to {:g}, keeps more of slow writing than of quick, so that slowing alone "
        "adds strokes.".format(*CUTOFF_RANGE_HZ),
    )
    target_snr_db = forms.FloatField(
        label="Target SNR (dB)",
        min_value=TARGET_RANGE_DB[0],
        max_value=TARGET_RANGE_DB[1],
        help_text="From {:g} to {:g}; the default is {:g}. Strokes are added until the fit reaches it. "
        "A fit that can't is flagged as poor.".format(*TARGET_RANGE_DB, FitSettings.target_snr_db),
    )


@study_view(Right.ANALYSE)
def fit_list(request: HttpRequest, access: Access) -> HttpResponse:
    settings = study_fit_settings(access.study)
    withdrawn = Session.objects.filter(subject__study=access.study).exclude(subject__withdrawn_at=None)
    signatures = access.study.signatures.exclude(session__in=withdrawn)
    fits = Fit.objects.made_with(settings)
    # Both are answered from indexes: reading each fit's quality takes a second in a very large study.
    fitted = fits.filter(signature__in=signatures).count()
    flagged = fits.filter(quality__in=[Fit.Quality.POOR, Fit.Quality.FAILED]).filter(
        Exists(signatures.filter(pk=OuterRef("signature")))
    )
    counts = Counter(flagged.values_list("quality", flat=True))
    counts += Counter(good=fitted - counts.total())
    listed = flagged.select_related("signature__session__subject").order_by("signature_id")
    context = {
        "settings": settings,
        "options": default_options(access.study),
        "counts": dict(counts),
        "pending": signatures.count() - fitted,
        "page": paginate(request, listed),
    }
    return render(request, "ageing/fits/list.html", context)


@study_view(Right.MANAGE)
def fit_settings(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    form = SettingsForm(posted(request), initial=asdict(study_fit_settings(study)))
    if not form.is_valid():
        text = (
            "One setting holds for the whole study. Changing it refits every signature and reruns the "
            "analyses; finished analyses keep the settings that they were made with."
        )
        back = reverse("ageing:fits", args=[study.pk])
        return form_page(request, form, "Fit settings", back=back, submit="Save and refit", text=text)
    if form.has_changed():
        chosen = FitSettings(**form.cleaned_data)
        set_fit_settings(study, chosen, access.user)
        messages.success(request, f"Saved: {chosen}.")
    return redirect("ageing:fits", study.pk)
