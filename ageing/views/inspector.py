"""The fit inspector on a signature's page."""

import math
from importlib import import_module
from typing import Any

import numpy as np
from django.http import HttpRequest
from django.template.loader import render_to_string

from ageing.methods import PARAMETERS
from ageing.methods.outcome import Outcome
from ageing.models import Fit
from ageing.runs import default_options, study_fit_settings
from ageing.stored_fits import outcome_of
from sigstudy.pages import paginate
from sigstudy.studies.access import Access
from sigstudy.studies.models import StoredSignature
from sigstudy.studies.roles import Right

STRETCH_S = 15  # a longer recording is shown in stretches, so that its page stays quick and legible


def signature_panel(request: HttpRequest, access: Access, stored: StoredSignature) -> str:
    if Right.ANALYSE not in access.rights:
        return ""
    settings = study_fit_settings(access.study)
    fit = Fit.objects.made_with(settings).filter(signature=stored).first()
    unit = "device units" if stored.unit == "device" else stored.unit
    context: dict[str, Any] = {"fit": fit, "settings": settings, "signature": stored, "unit": unit}
    context["options"] = default_options(access.study)
    if fit and fit.quality != Fit.Quality.FAILED:
        outcome = outcome_of(fit)
        context["values"] = _values(outcome, unit)
        if access.sees_ink:
            context |= _drawings(request, stored, outcome, settings.cutoff_hz, unit)
    return render_to_string("ageing/fits/inspector.html", context, request)


def warm_up() -> None:
    import_module("ageing.figures.fit")  # and with it SciPy, which would hold up the first signature page


def _values(outcome: Outcome, unit: str) -> list[tuple[str, str, str]]:
    """Label, explanation and value with its unit."""
    values = []
    for name, parameter in PARAMETERS.items():
        value = outcome.measures.get(name, math.nan)
        number = np.format_float_positional(value, 3, fractional=False, trim="-")
        text = f"{number} {unit if name == 'size' else parameter.unit}".replace("-", "−")
        values.append((parameter.label, parameter.description, "–" if math.isnan(value) else text))
    return values


def _drawings(
    request: HttpRequest, stored: StoredSignature, outcome: Outcome, cutoff_hz: float, unit: str
) -> dict[str, Any]:
    # These need SciPy, which only members who see ink should make the web process load.
    from ageing.figures import fit as figures
    from ageing.figures.rebuilding import rebuild
    from ageing.methods.model import peak_times

    signature = stored.ink.load()
    inked_stretches = np.unique(signature.t[signature.pen_down] // STRETCH_S) * STRETCH_S
    page = paginate(request, inked_stretches.tolist(), per_page=1)
    rebuilt = rebuild(signature, outcome.strokes, cutoff_hz, page[0], page[0] + STRETCH_S)
    table = np.column_stack([peak_times(rebuilt.strokes), rebuilt.strokes])
    return {
        "page": page,
        "stretch": (page[0], min(page[0] + STRETCH_S, signature.duration)),
        "path_chart": figures.path_chart(rebuilt, unit),
        "plan_chart": figures.plan_chart(rebuilt, unit),
        "speed_chart": figures.speed_chart(rebuilt, unit),
        "strokes": [
            (number, figures.stroke_colour(number), [f"{value:.3f}".replace("-", "−") for value in row])
            for number, row in zip(rebuilt.numbers, table.tolist(), strict=True)
        ],
    }
