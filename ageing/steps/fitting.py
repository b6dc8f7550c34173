"""Fitting signatures in the background, as a stage of any run."""

from collections.abc import Iterable

from ageing.methods import FitSettings
from ageing.methods.measuring import fit_each
from ageing.methods.outcome import Outcome
from ageing.models import Fit
from ageing.stored_fits import save_outcomes
from sigstudy.cores import in_batches
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.models import Job, Run
from sigstudy.studies.signatures import load_signatures

BATCH = 100


def add_fit_stage(run: Run, signature_ids: Iterable[int], chosen: FitSettings) -> None:
    """Adds jobs for those signatures that have no fit at these settings yet. Call it inside `saving(job)`."""
    fitted = Fit.objects.made_with(chosen).filter(signature__study=run.study_id)
    missing = sorted(set(map(int, signature_ids)) - set(fitted.values_list("signature_id", flat=True)))
    # Each item carries its settings, since a run may fit at several and a failing batch is split into items.
    batches = [
        [[pk, chosen.cutoff_hz, chosen.target_snr_db] for pk in batch] for batch in in_batches(missing, BATCH)
    ]
    title = "Fitting signatures" + (f" at {chosen.cutoff_hz:g} Hz" if chosen.cutoff_hz else "")
    add_stage(run, fit_batch, title, batches, give_up=record_failure)


def fit_batch(job: Job) -> None:
    ids, settings = _unpack(job)
    fitted_meanwhile = Fit.objects.made_with(settings).filter(signature__in=ids)
    signatures = load_signatures(ids - set(fitted_meanwhile.values_list("signature_id", flat=True)))
    outcomes = fit_each(signatures, settings)
    with saving(job):
        save_outcomes(outcomes, settings)


def record_failure(job: Job, error: str) -> None:
    ids, settings = _unpack(job)
    save_outcomes(
        dict.fromkeys(ids, Outcome("failed", f"Fitting broke off at every attempt. {error}")), settings
    )


def _unpack(job: Job) -> tuple[set[int], FitSettings]:
    return {item[0] for item in job.items}, FitSettings(*job.items[0][1:])
