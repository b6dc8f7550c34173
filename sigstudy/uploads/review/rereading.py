"""After an upgrade, workers read the originals again. No recording changes until an admin says so."""

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery

from sigstudy.cores import in_batches
from sigstudy.pen import ReadError, ReadOptions, Signature, quality, read_bytes
from sigstudy.pen.errors import UnknownColumns
from sigstudy.pen.reading import READER_VERSION
from sigstudy.runs.jobs import saving
from sigstudy.runs.lifecycle import add_stage, start_run
from sigstudy.runs.models import Job, Run
from sigstudy.runs.rules import stopped_changes
from sigstudy.studies import signals
from sigstudy.studies.access import Access
from sigstudy.studies.changes import audit, changing, data_changed
from sigstudy.studies.locking import lock_study
from sigstudy.studies.models import READ_OTHERWISE, Ink, StoredSignature, Study
from sigstudy.studies.signatures import IDS_PER_QUERY, describe
from sigstudy.uploads.flags import add_flag_stage, own_flags, stored_outline
from sigstudy.uploads.models import Origin
from sigstudy.uploads.preview.corrections import by_headings
from sigstudy.uploads.receive.files import problem_text
from sigstudy.uploads.review.differences import differences, options_behind

CHECK, REREAD = "check-originals", "reread"
_PER_JOB = 200
_COPY_IN_SESSION = "Its session already has the new reading, from another file, so exclude this one."


def check_if_due(study: Study) -> None:
    unfinished = study.runs.filter(kind=CHECK).exclude(state=Run.State.DONE)
    if _unchecked(study).exists() and not unfinished.exists():
        with transaction.atomic():
            lock_study(study.pk)
            if not unfinished.exists():
                start_run(study, CHECK, {})


def _unchecked(study: Study) -> QuerySet[Origin]:
    return study.origins.filter(reader__lt=READER_VERSION)


def read_again(study: Study, signature: StoredSignature) -> tuple[Signature, ReadOptions]:
    """Its original, with what its uploader corrected. Raises ReadError."""
    original, told = bytes(signature.ink.original), signature.origin.options
    if told is None:
        mapped = by_headings(study.settings.get("columns", {}))
        options = options_behind(signature.ink.load(), original, signature.file, mapped)
    else:
        options = ReadOptions.from_dict(told)
    return read_bytes(original, signature.file, options), options


def _with_originals(job: Job) -> list[StoredSignature]:
    return list(job.run.study.signatures.filter(pk__in=job.items).select_related("ink", "origin"))


def plan_check(job: Job) -> None:
    study = job.run.study
    with saving(job):
        ids = _unchecked(study).order_by("pk").values_list("pk", flat=True)
        add_stage(job.run, check, "Reading the originals", in_batches(ids, _PER_JOB), give_up=_pass_over)
        _add_last_stages(job.run)


def _add_last_stages(run: Run) -> None:
    add_flag_stage(run, list(run.study.subjects.values_list("pk", flat=True)))
    add_stage(run, finish, "Finishing")


def finish(job: Job) -> None:
    with saving(job):
        data_changed(job.run.study)


def check(job: Job) -> None:
    """Notes what would change, and raises the flags that today's rules give."""
    signatures = _with_originals(job)
    for signature in signatures:
        stored, origin = signature.ink.load(), signature.origin
        origin.reader, origin.own_flags, signature.reads_otherwise = READER_VERSION, own_flags(stored), ""
        try:
            fresh, options = read_again(job.run.study, signature)
        except UnknownColumns:  # the study has forgotten how they were mapped
            continue
        except ReadError as error:
            refusal = f"Original: it would be refused now, since {problem_text(error)}."
            origin.own_flags = f"{origin.own_flags}\n{refusal}".strip()
        else:
            origin.options, signature.reads_otherwise = (
                options.as_dict(),
                "\n".join(differences(stored, fresh)),
            )
    with saving(job):
        for signature in signatures:  # by query, since any may have been removed meanwhile
            origin = signature.origin
            Origin.objects.filter(pk=origin.pk).update(
                reader=origin.reader, own_flags=origin.own_flags, options=origin.options, declined=""
            )
            if signature.reads_otherwise:
                StoredSignature.objects.filter(pk=signature.pk).update(
                    reads_otherwise=signature.reads_otherwise
                )


def _pass_over(job: Job, error: str) -> None:
    Origin.objects.filter(pk__in=job.items).update(reader=READER_VERSION)


@transaction.atomic
def reread(access: Access, signatures: QuerySet[StoredSignature]) -> None:
    """Has workers give these recordings the points that their originals give now."""
    ids = list(signatures.order_by("pk").values_list("pk", flat=True))
    for batch in in_batches(ids, IDS_PER_QUERY):
        declined = Origin.objects.filter(pk__in=batch, declined__gt="")
        StoredSignature.objects.filter(pk__in=declined.values("pk")).update(
            reads_otherwise=Subquery(Origin.objects.filter(pk=OuterRef("pk")).values("declined"))
        )
        declined.update(declined="")
    audit(access.study, access.user, "originals read again", f"Recordings: {len(ids):,}.")
    _stopped(access.study).delete()
    start_run(access.study, REREAD, {"signatures": ids}, user=access.user)


@transaction.atomic
def leave_as_read(access: Access, signatures: QuerySet[StoredSignature]) -> int:
    chosen = signatures.filter(READ_OTHERWISE)
    Origin.objects.filter(pk__in=chosen.values("pk")).update(
        declined=Subquery(StoredSignature.objects.filter(pk=OuterRef("pk")).values("reads_otherwise"))
    )
    count = chosen.update(reads_otherwise="")
    audit(access.study, access.user, "earlier reading kept", f"Recordings: {count:,}.")
    if _stopped(access.study).delete()[0]:  # what it had replaced still needs its last stages
        start_run(access.study, REREAD, {"signatures": []}, user=access.user)
    return count


def _stopped(study: Study) -> QuerySet[Run]:
    """A new decision takes their place."""
    return stopped_changes(study).filter(kind=REREAD)


def plan_rereading(job: Job) -> None:
    with saving(job):
        batches = in_batches(job.run.settings["signatures"], _PER_JOB)
        add_stage(job.run, replace_points, "Reading the originals", batches)
        _add_last_stages(job.run)


def replace_points(job: Job) -> None:
    study = job.run.study
    fresh = {each: read_again(study, each)[0] for each in _with_originals(job) if each.reads_otherwise}
    with saving(job), changing(study):
        for stored, signature in fresh.items():
            row = study.signatures.filter(pk=stored.pk)
            twins = StoredSignature.objects.filter(session__in=row.values("session"), digest=signature.digest)
            if twins.exclude(pk=stored.pk).exists():
                row.update(reads_otherwise=_COPY_IN_SESSION)
                continue
            row.update(**describe(signature), reads_otherwise="")
            Ink.objects.filter(pk=stored.pk).update(points=signature.to_bytes())
            Origin.objects.filter(pk=stored.pk).update(
                fingerprint=quality.fingerprint(signature),
                outline=stored_outline(signature),
                own_flags=own_flags(signature),
            )
        # Work that has read the old points may not be saved.
        Study.objects.filter(pk=study.pk).update(removals=F("removals") + 1)
        signals.ink_replaced.send(study, ids=[each.pk for each in fresh])
