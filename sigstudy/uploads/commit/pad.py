"""A signature from the signing pad goes straight into its session, as an upload that can be undone."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from sigstudy.pen.metadata.naming import Naming
from sigstudy.pen.tasks import SIGNATURE
from sigstudy.studies.changes import data_changed
from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import Session
from sigstudy.uploads.commit.signatures import prepare, store
from sigstudy.uploads.commit.steps import finish
from sigstudy.uploads.facts import save_roster
from sigstudy.uploads.flags import refresh_flags, subjects_concerned
from sigstudy.uploads.models import Status, Upload
from sigstudy.uploads.preview.plan import take_stock
from sigstudy.uploads.preview.readings import understand
from sigstudy.uploads.states import UploadError


@transaction.atomic
def capture(session: Session, user: User, data: bytes, genuine: bool, task: str = SIGNATURE) -> Upload:
    """Raises UploadError, having stored nothing."""
    study = lock_study(session.subject.study_id)
    number = (session.signatures.aggregate(last=Max("number"))["last"] or 0) + 1
    corrections = {"into": [session.subject.code, session.label]}
    upload = study.uploads.create(user=user, title="Signing pad", corrections=corrections)
    staged = upload.files.create(name=f"pad-{'genuine' if genuine else 'forgery'}-{number}.json", data=data)
    reading = understand(upload, staged, Naming())
    reading.task = task
    reading.save()
    roster = take_stock(upload, study.subjects.filter(pk=session.subject_id))
    reading.refresh_from_db()
    if reading.status != Status.READY:
        raise UploadError(f"It was not saved: {reading.note or reading.get_status_display()}.")
    save_roster(upload, roster)
    store(upload, prepare(upload, [staged.pk]))
    refresh_flags(study, subjects_concerned(study, upload.origins.all()))
    finish(upload, user)
    data_changed(study)
    return upload
