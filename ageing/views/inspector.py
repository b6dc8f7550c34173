"""The fit inspector on a signature's page."""

import math
from importlib import import_module
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.http import HttpRequest
from django.template.loader import render_to_string

from ageing.methods.outcome import CUTOFF, Outcome
from ageing.methods.parameters import PARAMETERS, Family, defined_in
from ageing.methods.settings import EXTRACTOR_VERSION
from ageing.models import Fit
from ageing.runs import default_options, study_fit_settings
from ageing.stored_fits import outcome_of
from ageing.wording import length_unit, unit_of
from sigstudy.pages import paginate
from sigstudy.studies.access import Access
from sigstudy.studies.models import StoredSignature
from sigstudy.studies.roles import Right

STRETCH_S = 15  # a longer recording is shown in stretches, so that its page stays quick and legible
_MOST_PROFILE_POINTS = 150


def signature_panel(request: HttpRequest, access: Access, stored: StoredSignature) -> str:
    """`?extractor=` picks the fit of an earlier release, on which finished analyses may rest."""
    if Right.ANALYSE not in access.rights:
        return ""
    settings = study_fit_settings(access.study)
    fits = Fit.objects.filter(signature=stored)
    # Of an extractor's fits at several settings, the study's own came first.
    earlier = {str(fit.version): fit for fit in fits.exclude(version=EXTRACTOR_VERSION).order_by("-pk")}
    asked_for = earlier.get(request.GET.get("extractor", ""))
    fit = asked_for or fits.made_with(settings).first()
    unit = length_unit(stored.unit)
    context: dict[str, Any] = {"fit": fit, "settings": settings, "signature": stored, "unit": unit}
    context |= {"earlier": earlier, "asked_for": asked_for, "options": default_options(access.study)}
    if fit:
        outcome = outcome_of(fit)
        context |= {"settings": fit.settings, "families": _families(outcome, unit, fit.version)}
        context["cutoff_hz"] = outcome.measures.get(CUTOFF, fit.settings.cutoff_hz)
        if access.sees_ink and len(outcome.strokes):
            context |= _drawings(request, stored, outcome, context["cutoff_hz"], fit.target_snr_db, unit)
    return render_to_string("ageing/fits/inspector.html", context, request)


def warm_up() -> None:
    import_module("ageing.figures.fit")  # and with it SciPy and numba, which would hold up the first page


def _families(outcome: Outcome, unit: str, version: int) -> dict[str, list[tuple[str, str, str]]]:
    """The label, explanation and value with its unit, of each measure that the recording has."""
    families: dict[str, list[tuple[str, str, str]]] = {family: [] for family in Family}
    for name in PARAMETERS:
        parameter = defined_in(version, name)
        if name in outcome.measures:
            number = np.format_float_positional(outcome.measures[name], 3, fractional=False, trim="-")
            text = f"{number} {unit_of(name, unit)}".replace("-", "−")
            families[parameter.family].append((parameter.label, parameter.description, text))
    return {family: values for family, values in families.items() if values}


def _drawings(
    request: HttpRequest,
    stored: StoredSignature,
    outcome: Outcome,
    cutoff_hz: float,
    target_db: float,
    unit: str,
) -> dict[str, Any]:
    # These need SciPy and numba, which only members who see ink should make the web process load.
    from ageing.figures import fit as figures
    from ageing.figures.rebuilding import rebuild, snr_profile
    from ageing.methods.cleaning import low_pass, resample
    from ageing.methods.model import peak_times

    signature = stored.ink.load()
    signal = low_pass(resample(signature), cutoff_hz)
    inked_stretches = np.unique(signature.t[signature.pen_down] // STRETCH_S) * STRETCH_S
    page = paginate(request, inked_stretches.tolist(), per_page=1)
    stretch = page[0], min(page[0] + STRETCH_S, signature.duration)
    rebuilt = rebuild(signature, signal, outcome.strokes, page[0], page[0] + STRETCH_S)
    snr_chart = None
    if page.has_other_pages():
        step_s = math.ceil(signature.duration / _MOST_PROFILE_POINTS)
        profile = snr_profile(signal, outcome.strokes, step_s)
        pages = np.searchsorted(inked_stretches, profile[:, 0], side="right").tolist()
        links = [f"{request.path}?{urlencode(request.GET.dict() | {'page': number})}#fit" for number in pages]
        snr_chart = figures.snr_chart(profile, step_s, links, stretch, target_db)
    table = np.column_stack([peak_times(rebuilt.strokes), rebuilt.strokes])
    return {
        "page": page,
        "stretch": stretch,
        "snr_chart": snr_chart,
        "path_chart": figures.path_chart(rebuilt, unit),
        "plan_chart": figures.plan_chart(rebuilt, unit),
        "speed_chart": figures.speed_chart(rebuilt, unit),
        "strokes": [
            (number, figures.stroke_colour(number), [f"{value:.3f}".replace("-", "−") for value in row])
            for number, row in zip(rebuilt.numbers, table.tolist(), strict=True)
        ],
    }
