"""Writing fits and reading them back."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ageing.fits.settings import as_fit_settings
from ageing.methods import PARAMETERS, FitSettings
from ageing.methods.outcome import Outcome
from ageing.methods.settings import EXTRACTOR_VERSION
from ageing.models import Fit
from sigstudy.studies.models import StoredSignature, Study

if TYPE_CHECKING:
    import pandas as pd

_DOUBLES = "<f8"


def save_outcomes(outcomes: Mapping[int, Outcome], settings: FitSettings) -> None:
    """By signature id. Call it under the study's lock. Those removed or fitted meanwhile are skipped."""
    present = StoredSignature.objects.filter(pk__in=outcomes).values_list("pk", flat=True)
    fits = [
        Fit(
            signature_id=pk,
            cutoff_hz=settings.cutoff_hz,
            target_snr_db=settings.target_snr_db,
            version=EXTRACTOR_VERSION,
            quality=outcomes[pk].quality,
            note=outcomes[pk].note,
            summary=np.array([outcomes[pk].summary[name] for name in PARAMETERS], _DOUBLES).tobytes(),
            strokes=outcomes[pk].strokes.astype(_DOUBLES).tobytes(),
        )
        for pk in present
    ]
    Fit.objects.bulk_create(fits, ignore_conflicts=True)


def outcome_of(fit: Fit) -> Outcome:
    summary = dict(zip(PARAMETERS, np.frombuffer(fit.summary, _DOUBLES).tolist(), strict=True))
    return Outcome(fit.quality, fit.note, summary, np.frombuffer(fit.strokes, _DOUBLES).reshape(-1, 6))


def load_summaries(study: Study, settings: Mapping[str, Any]) -> "pd.DataFrame":
    """A row for each fit at these settings: the signature's `id`, `PARAMETERS`, and the quality as `fit`."""
    import pandas as pd

    fits = Fit.objects.made_with(as_fit_settings(settings)).filter(signature__study=study)
    # Streamed into one array: a list of a large study's rows would take several times the table's memory.
    stored = fits.values_list("signature_id", "quality", "summary").iterator()
    rows = np.fromiter(
        ((pk, sys.intern(quality), np.frombuffer(summary, _DOUBLES)) for pk, quality, summary in stored),
        [("id", np.int64), ("fit", object), ("values", float, len(PARAMETERS))],
    )
    return pd.DataFrame(rows["values"], columns=list(PARAMETERS)).assign(id=rows["id"], fit=rows["fit"])
