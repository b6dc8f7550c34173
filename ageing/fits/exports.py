"""A study's fits as tables, read a subject at a time so that memory stays flat."""

from collections.abc import Iterator
from typing import Any

from ageing.fits import tables
from ageing.fits.settings import as_fit_settings, study_fit_settings
from ageing.fits.store import outcome_of
from ageing.methods import FitSettings
from ageing.methods.outcome import Outcome
from ageing.models import Fit
from sigstudy.results.tables import Column, Table
from sigstudy.studies.models import StoredSignature, Study
from sigstudy.studies.timeline import Visit, visits

_ID = Column("signature_id", "Joins signatures.csv and strokes.csv, since file names can repeat.")
_STUDY_COLUMNS = [
    Column("date", "The session's date."),
    Column("elapsed_days", "Time since the subject's first session.", "days"),
    Column("age", "The subject's age at the session.", "years"),
    Column("sex", "The subject's sex."),
    Column("hand", "The subject's writing hand."),
    Column("device", "The session's device."),
    Column("flags", "Findings of quality control."),
    Column("excluded", "Why the signature is excluded from analyses; empty if it is not."),
    _ID,
]


def export_fits(study: Study, with_ink: bool) -> Iterator[Table]:
    settings = as_fit_settings(study_fit_settings(study))
    columns = [*tables.NAMING_COLUMNS, *tables.FIT_COLUMNS, *tables.RECORDING_COLUMNS, *_STUDY_COLUMNS]
    yield Table(*tables.SIGNATURES_FILE, columns, _signature_rows(study, settings))
    if with_ink:
        rows = (
            [*_naming(visit, stored), *cells, stored.pk]
            for visit, stored, outcome in _fitted(study, settings)
            for cells in tables.stroke_cells(outcome)
        )
        yield Table(*tables.STROKES_FILE, [*tables.NAMING_COLUMNS, *tables.STROKE_COLUMNS, _ID], rows)


def _signature_rows(study: Study, settings: FitSettings) -> Iterator[list[Any]]:
    for visit, stored, outcome in _fitted(study, settings):
        session, subject = visit.session, visit.session.subject
        yield [
            *_naming(visit, stored),
            *tables.fit_cells(outcome, settings),
            *(stored.number, stored.rate_hz, stored.unit),
            *(session.date, visit.elapsed_days, visit.age, subject.sex, subject.hand, session.device),
            *(" ".join(stored.flags.splitlines()), stored.excluded_reason, stored.pk),
        ]


def _naming(visit: Visit, stored: StoredSignature) -> tuple[str, str, str, bool]:
    return stored.file, visit.session.subject.code, visit.session.label, stored.genuine


def _fitted(study: Study, settings: FitSettings) -> Iterator[tuple[Visit, StoredSignature, Outcome]]:
    pending = Outcome("pending")
    for subject in study.subjects.filter(withdrawn_at=None).order_by("code"):
        fits = Fit.objects.made_with(settings).filter(signature__session__subject=subject)
        outcomes = {fit.signature_id: outcome_of(fit) for fit in fits}
        for visit in visits(subject, subject.sessions.prefetch_related("signatures"), study.start_date):
            for stored in sorted(
                visit.session.signatures.all(), key=lambda s: (not s.genuine, s.number, s.file)
            ):
                yield visit, stored, outcomes.get(stored.pk, pending)
