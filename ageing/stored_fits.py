"""Writing fits and reading them back."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from django.db.models import QuerySet

from ageing.methods import FitSettings
from ageing.methods.outcome import Outcome
from ageing.models import Fit, made_as
from sigstudy.studies.models import StoredSignature

if TYPE_CHECKING:
    import pandas as pd

_DOUBLES = "<f8"


def save_outcomes(outcomes: Mapping[int, Outcome], settings: FitSettings) -> None:
    """By signature id. Call it under the study's lock. Those removed or fitted meanwhile are skipped."""
    present = StoredSignature.objects.filter(pk__in=outcomes).values_list("pk", flat=True)
    fits = [
        Fit(
            signature_id=pk,
            **made_as(settings),
            quality=outcomes[pk].quality,
            note=outcomes[pk].note,
            measures={name: value for name, value in outcomes[pk].measures.items() if math.isfinite(value)},
            strokes=outcomes[pk].strokes.astype(_DOUBLES).tobytes(),
        )
        for pk in present
    ]
    Fit.objects.bulk_create(fits, ignore_conflicts=True)


def outcome_of(fit: Fit) -> Outcome:
    return Outcome(fit.quality, fit.note, fit.measures, np.frombuffer(fit.strokes, _DOUBLES).reshape(-1, 6))


def table_of(fits: QuerySet[Fit]) -> "pd.DataFrame":
    """For `measure`, as `fitted`."""
    from ageing.methods.measuring import fit_rows, fit_table

    return fit_table([fit_rows(fits.values_list("signature_id", "quality", "note", "measures").iterator())])
