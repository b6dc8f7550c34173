"""A subject whom a table called 31 becomes u00031 when those files arrive, and 31 again if they go."""

from django.db.models import QuerySet

from sigstudy.pen.metadata.roster import EXISTS, Roster
from sigstudy.studies.changes import audit
from sigstudy.studies.models import Study, Subject
from sigstudy.uploads.models import Fact, Upload

CODE = "code"  # the name of a fact whose value is the code that the subject had before


def recorded_subjects(study: Study) -> set[str]:
    """Those who have recordings, or whose recordings are being added."""
    filed = study.facts.filter(name=EXISTS, implied=True, session=None).values_list(
        "subject__code", flat=True
    )
    return {*filed, *study.signatures.values_list("session__subject__code", flat=True).distinct()}


def save_codes(upload: Upload, roster: Roster) -> None:
    study = upload.study
    for new, old in roster.renamed.items():
        subject = study.subjects.get(code=old)
        _rename(subject, new)
        upload.facts.create(study=study, subject=subject, name=CODE, value=old)
        audit(study, upload.user, "subject edited", f"{subject}: code, to match upload {upload.pk}", subject)


def restore_codes(study: Study, retracted: QuerySet[Fact]) -> None:
    """If another upload has filed recordings under the new code too, the fact passes to that one."""
    for fact in retracted.filter(name=CODE).select_related("subject"):
        filed = study.facts.filter(subject=fact.subject, name=EXISTS, implied=True).exclude(
            upload=fact.upload_id
        )
        if heir := filed.order_by("pk").first():
            study.facts.create(subject=fact.subject, upload_id=heir.upload_id, name=CODE, value=fact.value)
        elif fact.subject and not study.subjects.filter(code=fact.value).exists():
            _rename(fact.subject, str(fact.value))


def _rename(subject: Subject, code: str) -> None:
    subject.former_codes = [*(each for each in subject.former_codes if each != code), subject.code]
    subject.code = code
    subject.save(update_fields=["code", "former_codes"])
