"""Filing signatures where they should have been, as if their names had said so from the start."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Q, QuerySet

from sigstudy.pen.metadata.naming import look_alike_key
from sigstudy.pen.metadata.roster import Key
from sigstudy.studies import signals
from sigstudy.studies.access import Access
from sigstudy.studies.changes import audit, changing
from sigstudy.studies.models import Session, StoredSignature, Subject
from sigstudy.studies.originals import keep_subjects_apart
from sigstudy.studies.removal import Cause, others_work, remove
from sigstudy.studies.roles import Right
from sigstudy.studies.roster import roster_of
from sigstudy.studies.signatures import load_signatures
from sigstudy.uploads.facts import follow_recordings, retract, save_roster, vacated
from sigstudy.uploads.flags import refresh_flags, subjects_concerned
from sigstudy.uploads.models import Origin, Upload
from sigstudy.uploads.states import UploadError, holding
from sigstudy.uploads.undo.steps import drop_unfounded_sessions


class Unconfirmed(UploadError):
    """The move waits for a yes. `about` is the argument that gives it, or empty if this user can't."""

    def __init__(self, about: str, question: str, work: Sequence[str] = ()) -> None:
        super().__init__(question)
        self.about, self.work = about, work


def move(
    access: Access,
    upload: Upload,
    signatures: QuerySet[StoredSignature],
    code: str,
    label: str = "",
    *,
    create: bool = False,
    destroy: bool = False,
) -> Subject:
    """To the subject `code`, who may be new, and to the session `label` or else each one's own label."""
    study = upload.study
    with holding(upload, Upload.State.DONE), changing(study):
        moved = list(signatures.select_related("session__subject"))
        if not moved:
            raise UploadError("These signatures are no longer there.")
        signatures = StoredSignature.objects.filter(pk__in=[each.pk for each in moved])
        homes = {each.session: label or each.session.label for each in moved}
        _check(upload, moved, code, label, create)
        concerned = subjects_concerned(study, Origin.objects.filter(signature__in=signatures))
        roster = roster_of(study, study.subjects.filter(code=code))
        for home in homes.values():
            roster.add(Key(code, home), implied=True)
        save_roster(upload, roster)
        target = study.subjects.get(code=code)

        Origin.objects.filter(signature__in=signatures).update(kept_flags="")  # they were judged elsewhere
        signals.signatures_moving.send(study, signatures=signatures, target=target)
        study.audit_entries.filter(signature__in=signatures).update(subject=target)
        for source, home in homes.items():
            destination = target.sessions.get(label=home)
            ids = [each.pk for each in moved if each.session == source]
            signatures.filter(pk__in=ids).update(session=destination)
            carry_implied_facts(upload, ids, source, destination)
        keep_subjects_apart(upload.signatures)
        sources, detail = {each.subject for each in homes}, f"Upload {upload.pk}. Signatures: {len(moved):,}."
        for subject in sources:
            audit(study, access.user, "signatures moved from subject", detail, subject)
        audit(study, access.user, "signatures moved to subject", detail, target)

        removal = drop_unfounded_sessions(study, [subject.pk for subject in sources], Cause.MOVE)
        departing = [each.pk for each in moved if each.session.subject != target]
        if work := others_work(replace(removal, departing=departing), access.user):
            if Right.MANAGE not in access.rights:
                raise Unconfirmed("", "This would destroy other people’s work, so it needs an admin.", work)
            if not destroy:
                raise Unconfirmed("destroy", "This also destroys other people’s work.", work)
        remove(removal)
        refresh_flags(study, [*concerned, target.pk])
    return target


def carry_implied_facts(upload: Upload, moved: list[int], source: Session, destination: Session) -> None:
    """After the `moved` signatures of `upload` went from one session to another: what they imply follows.

    That is their device, and the month that their layout gives a label. What a table said of `source` stays.
    """
    study, key = upload.study, Key(destination.subject.code, destination.label)
    roster = roster_of(study, study.subjects.filter(pk=destination.subject_id))
    roster.add(key, implied=True)
    for signature in load_signatures(moved).values():
        roster.state(key, "device", signature.recording.device, implied=True)
    if source.label == destination.label:
        offsets = upload.facts.filter(implied=True, session=source, name="offset_days")
        roster.state(key, "offset_days", offsets.values_list("value", flat=True).first(), implied=True)
    save_roster(upload, roster)
    follow_recordings(study, Session.objects.filter(pk__in=[source.pk, destination.pk]))
    if upload.state != Upload.State.IMPORTING:  # or its other files may still need the place
        left = Q(session=source) | Q(subject=source.subject_id, session=None)
        retract(study, vacated(upload).filter(left))


def _check(upload: Upload, moved: list[StoredSignature], code: str, label: str, create: bool) -> None:
    subjects = upload.study.subjects
    target = subjects.filter(code=code).first()
    for subject in (target, *(each.session.subject for each in moved)):
        if subject and subject.withdrawn_at:  # under another code, their signatures would be analysed again
            raise UploadError(f"{subject} has withdrawn consent.")
    theirs = (
        StoredSignature.objects.filter(session__subject=target).values_list("pk", "digest") if target else []
    )
    digests = (dict(theirs) | {each.pk: each.digest for each in moved}).values()
    if len(set(digests)) < len(digests):
        raise UploadError(
            f"{code} already has some of these signatures. Exclude these, or undo their upload."
        )
    if target is None:
        noun, wanted, others = "subject", code, list(subjects.values_list("code", flat=True))
    else:
        noun, wanted, others = "session", label, list(target.sessions.values_list("label", flat=True))
    alike = [other for other in others if look_alike_key(other) == look_alike_key(wanted)]
    if wanted and alike and wanted not in alike and not create:
        raise Unconfirmed("create", f"There is no {noun} {wanted}. Did you mean {' or '.join(alike)}?")
