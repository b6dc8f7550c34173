"""What the ageing analysis lends to others."""

from ageing.methods.drifting import DRIFTING, of_good_fits
from ageing.models import Fit
from ageing.runs import ANALYSIS, extractor_of, fit_settings_of
from ageing.stored_fits import table_of
from sigstudy.runs.models import Run
from sigstudy.runs.rules import default_run
from sigstudy.studies.extensions import Measures


def measures_for(run: Run) -> Measures | None:
    """None until the default analysis has fitted the signatures that `run` took."""
    own = default_run(run.study, ANALYSIS)
    if own is None or not own.has_results or own.revision < run.revision:
        return None
    fits = Fit.objects.made_with(fit_settings_of(own), extractor_of(own)).filter(
        signature__study=run.study_id
    )
    described = ", ".join(f"{name} {value}" for name, value in vars(fit_settings_of(own)).items())
    return Measures(own.pk, described, DRIFTING, lambda: of_good_fits(table_of(fits)))
