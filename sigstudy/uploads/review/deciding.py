"""What someone can decide about flagged recordings, many at once."""

from collections import defaultdict

from django.db import transaction

from sigstudy.studies.access import Access
from sigstudy.studies.changes import changing
from sigstudy.studies.editing import audit_record, set_kind
from sigstudy.studies.models import StoredSignature
from sigstudy.uploads.flags import refresh_flags
from sigstudy.uploads.models import Origin, Upload
from sigstudy.uploads.undo.move import move


def keep(access: Access, signatures: list[StoredSignature], kept: bool = True) -> None:
    """Their present flags are harmless, and are not raised again. With `kept` False, they are."""
    with changing(access.study):  # analyses count the flagged recordings that they take
        for signature in signatures:
            names = [*signature.origin.kept_flags.split(), *signature.flag_names] if kept else []
            Origin.objects.filter(pk=signature.pk).update(kept_flags=" ".join(dict.fromkeys(names)))
            audit_record(access, signature, "kept" if kept else "flagged again", ", ".join(names))
        refresh_flags(access.study, {each.session.subject_id for each in signatures})


@transaction.atomic
def refile(
    access: Access,
    signatures: list[StoredSignature],
    code: str,
    label: str,
    genuine: bool | None,
    **confirmed: bool,
) -> None:
    """What is empty or None stays as it is. Raises UploadError as `move` does, having changed nothing."""
    if genuine is not None:
        set_kind(access, signatures, genuine)
    moving = defaultdict[tuple[int, str], list[int]](list)
    for each in signatures:
        place = each.session.subject.code, each.session.label
        if (code or place[0], label or place[1]) != place:
            moving[each.origin.upload_id, code or place[0]].append(each.pk)
    for (upload_id, target), ids in moving.items():
        upload = Upload.objects.get(pk=upload_id)
        move(access, upload, upload.signatures.filter(pk__in=ids), target, label, **confirmed)
