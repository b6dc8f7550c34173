"""A signature that a later upload held too, in the same place, passes to that one if the first is undone."""

from collections import defaultdict

from django.db.models import Q, QuerySet

from sigstudy.cores import in_batches
from sigstudy.pen.metadata.roster import EXISTS
from sigstudy.studies.models import StoredSignature
from sigstudy.studies.signatures import IDS_PER_QUERY
from sigstudy.uploads.models import Duplicate, Fact, Origin, Reading, Status, Upload


def note_duplicates(upload: Upload, readings: QuerySet[Reading]) -> None:
    """Of a confirmed upload, under the study's lock."""
    held_back = readings.filter(status=Status.DUPLICATE).order_by("pk")
    for ids in in_batches(held_back.values_list("pk", flat=True), IDS_PER_QUERY):
        files = Reading.objects.filter(pk__in=ids).order_by("pk")
        alike = defaultdict[str, list[StoredSignature]](list)
        stored = upload.study.signatures.filter(digest__in=[file.digest for file in files])
        for signature in stored.exclude(origin__upload=upload).select_related("session__subject"):
            alike[signature.digest].append(signature)
        Duplicate.objects.bulk_create(
            (
                Duplicate(upload=upload, signature=signature, name=file.name, number=file.number)
                for file in files
                for signature in alike[file.digest]
                if _is_filed_alike(upload, file, signature)
            ),
            ignore_conflicts=True,
        )


def _is_filed_alike(upload: Upload, file: Reading, signature: StoredSignature) -> bool:
    """Or its name alone files it, and the signature of that name has been renamed or corrected since."""
    subject = signature.session.subject
    told = map(upload.corrections.get, ("into", "pattern", "labels", "task_names", "task", "kind", "writers"))
    corrected = file.by_hand or any(told)
    if file.name == signature.file and not corrected:
        return file.subject in (subject.code, *subject.former_codes)
    in_session = file.session in ("", signature.session.label)
    same_kind = (file.task, file.genuine) == (signature.task, signature.genuine)
    return in_session and same_kind and file.subject == subject.code


def hand_over(upload: Upload, ids: list[int]) -> list[int]:
    """Gives these signatures of `upload` to the next uploads that held them. Returns those that none did."""
    found = Duplicate.objects.filter(signature__in=ids).select_related("signature").order_by("-pk")
    by_heir = defaultdict[int, list[Duplicate]](list)
    for earliest in {each.signature_id: each for each in found}.values():
        by_heir[earliest.upload_id].append(earliest)
    for heir in Upload.objects.filter(pk__in=by_heir).order_by("pk"):
        _inherit(heir, upload, by_heir[heir.pk])
    return sorted(set(ids) - {each.signature_id for each in found})


def _inherit(heir: Upload, upload: Upload, duplicates: list[Duplicate]) -> None:
    signatures = [each.signature for each in duplicates]
    for each in duplicates:
        if each.signature.file != each.name:  # or a number that was typed stays
            each.signature.file, each.signature.number = each.name, each.number
    StoredSignature.objects.bulk_update(signatures, ["file", "number"])
    Origin.objects.filter(signature__in=signatures).update(upload=heir)
    Duplicate.objects.filter(pk__in=[each.pk for each in duplicates]).delete()
    if heir.counts:
        moved = {Status.READY: len(duplicates), Status.DUPLICATE: -len(duplicates)}
        heir.set(counts=heir.counts | {key: heir.counts.get(key, 0) + more for key, more in moved.items()})

    sessions = {each.session_id for each in signatures}
    owners = upload.study.subjects.filter(sessions__in=sessions)
    implied = Q(session__in=sessions) | Q(session=None, subject__in=owners, name=EXISTS) | Q(subject=None)
    known = set(heir.facts.filter(implied, implied=True).values_list("subject", "session", "name"))
    facts = upload.facts.filter(implied, implied=True).order_by("pk")
    inherited = [each for each in facts if (each.subject_id, each.session_id, each.name) not in known]
    for fact in inherited:
        fact.pk, fact.upload = None, heir
    Fact.objects.bulk_create(inherited)
