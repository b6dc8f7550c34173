"""Studies with synthetic signatures, stored directly."""

import io

from django.contrib.auth.models import User

from ageing.methods.synthesis import Cohort, signature_csv
from sigstudy.results.export import Extras, exportable_runs, study_files, with_provenance
from sigstudy.results.report import render_report
from sigstudy.results.writer import write_files
from sigstudy.runs.workers import this_worker
from sigstudy.studies.changes import changing
from sigstudy.studies.models import Ink, StoredSignature, Study
from sigstudy.studies.signatures import describe
from tests.browsing import PASSWORD


def run_jobs():
    """Does all queued work in this process."""
    this_worker.drain()


def make_member(study, role, sees_ink=False, username=None):
    user = User.objects.create_user(username or f"{role}{'-ink' * sees_ink}-{study.pk}", password=PASSWORD)
    study.memberships.create(user=user, role=role, sees_ink=sees_ink)
    return user


def store_signature(session, signature, file="signature.csv", genuine=True, number=0):
    stored = StoredSignature.objects.create(
        study=session.subject.study,
        session=session,
        file=file,
        genuine=genuine,
        number=number,
        **describe(signature),
    )
    Ink.objects.create(
        signature=stored, points=signature.to_bytes(), original=signature_csv(signature).encode()
    )
    return stored


def make_study(name="Study", subjects=3, sessions=2, signatures=3, forgeries=1, **options):
    """Its default analyses are queued; `run_jobs` finishes them."""
    cohort = Cohort(
        subjects=subjects, sessions=sessions, signatures=signatures, forgeries=forgeries, **options
    )
    study = Study.objects.create(name=name)
    with changing(study):
        visits = {}
        for person in cohort.people():
            subject = study.subjects.create(
                code=person.code, birth_date=person.birth_date, sex=person.sex, hand=person.hand
            )
            for label, day in enumerate(person.dates, start=1):
                visits[person.code, label] = subject.sessions.create(label=str(label), date=day)
        for sample in cohort:
            session = visits[sample.subject, sample.session]
            store_signature(session, sample.signature, sample.name, sample.genuine, sample.number)
    return study


def export(study, **extras):
    """The text of each file of the study's export, by name. Empty while there is nothing current."""
    files, runs = {}, exportable_runs(Study.objects.get(pk=study.pk))

    class Kept(io.StringIO):
        def close(self):
            pass

    if runs:
        written = with_provenance(study, study_files(runs, Extras(**extras)), runs)
        write_files(written, lambda name: files.setdefault(name, Kept()), study.synthetic)
    return {name: stream.getvalue().removeprefix("\ufeff") for name, stream in files.items()}


def report(study, **extras):
    return render_report(study, exportable_runs(Study.objects.get(pk=study.pk)), Extras(**extras))
