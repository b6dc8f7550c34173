"""What each staged file is, whose it is, and whether it may enter the study."""

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from sigstudy.pen import Signature
from sigstudy.pen.errors import UnknownColumns
from sigstudy.pen.identity import Identity
from sigstudy.pen.naming import Naming
from sigstudy.pen.quality import fingerprint
from sigstudy.pen.walking import natural_order
from sigstudy.studies.models import Session
from sigstudy.studies.signatures import digest_of
from sigstudy.uploads.corrections import read_corrected
from sigstudy.uploads.flags import own_flags
from sigstudy.uploads.models import LONGEST_LABEL, Reading, StagedFile, Status, Upload
from sigstudy.uploads.staging import problem_text

FIRST_SESSION = "1"


def understand(upload: Upload, staged: StagedFile, naming: Naming) -> Reading:
    """An unsaved Reading. A signature's status is settled later, by `settle`."""
    reading = Reading(id=staged.pk, upload_id=upload.pk, name=staged.name)
    if staged.status:
        reading.status, reading.note = staged.status, staged.problem
        return reading
    outcome = read_corrected(upload, bytes(staged.data), staged.name)
    reading.variety = outcome.variety
    if outcome.error:
        reading.status = Status.UNMAPPED if isinstance(outcome.error, UnknownColumns) else Status.ERROR
        reading.note = problem_text(outcome.error)
    elif outcome.signature:
        _describe(reading, outcome.signature, outcome.rate_told)
        _identify(reading, naming.identify(staged.name, reading.layout), upload.corrections.get("into"))
    return reading


def _describe(reading: Reading, signature: Signature, rate_told: bool) -> None:
    recording = signature.recording
    reading.status, reading.layout, reading.unit = Status.READY, recording.layout, recording.unit
    reading.rate_hz = round(recording.rate_hz)
    sources = {"unknown": recording.rate_unknown, "assumed": recording.rate_assumed, "as told": rate_told}
    reading.rate_source = next((source for source, applies in sources.items() if applies), "")
    reading.digest, reading.fingerprint = digest_of(signature), fingerprint(signature)
    reading.flags = own_flags(signature)


def _identify(reading: Reading, identity: Identity, into: list[str] | None) -> None:
    subject, session = (identity.subject or "").strip(), (identity.session or "").strip()
    reading.genuine, reading.number = identity.genuine is not False, min(identity.number or 0, 10**9)
    if into:
        reading.subject, reading.session = into
        if subject and subject != reading.subject:
            reading.note = f"Its name says that it is from {subject[:LONGEST_LABEL]}."
    elif max(len(subject), len(session)) > LONGEST_LABEL:
        reading.note = f"A subject's code or a session's label has at most {LONGEST_LABEL} characters."
    elif identity.genuine is None:
        reading.note = "Its name says neither genuine nor forgery where the pattern has {kind}."
    else:
        reading.subject, reading.session, reading.month = subject, session, identity.month


def settle(upload: Upload) -> None:
    """Gives each signature its status. Later rules win."""
    signatures = upload.readings.exclude(layout="").exclude(status=Status.LEFT_OUT)
    _fill_in_sessions(upload, signatures)
    signatures.exclude(status=Status.READY).update(status=Status.READY)
    signatures.filter(Q(subject="") | Q(session="")).update(status=Status.UNASSIGNED)
    signatures.filter(rate_source="unknown").update(status=Status.NO_RATE)
    earlier_copy = upload.readings.filter(
        digest=OuterRef("digest"), subject=OuterRef("subject"), pk__lt=OuterRef("pk"), status=Status.READY
    )
    signatures.filter(Exists(earlier_copy), status=Status.READY).update(status=Status.DUPLICATE)
    hold_back(upload, signatures)


def hold_back(upload: Upload, readings: QuerySet[Reading]) -> None:
    """Marks what the study already has, or may not take.

    A file that was corrected or moved after an earlier upload is known by its name and its ink.
    """
    same_recording = upload.study.signatures.filter(
        Q(session__subject__code=OuterRef("subject")) | Q(file=OuterRef("name")), digest=OuterRef("digest")
    )
    same_file = upload.study.origins.filter(
        fingerprint=OuterRef("fingerprint"), signature__file=OuterRef("name")
    )
    readings.filter(Exists(same_recording) | Exists(same_file)).update(status=Status.DUPLICATE)
    withdrawn = upload.study.subjects.exclude(withdrawn_at=None).values("code")
    readings.filter(subject__in=withdrawn).update(status=Status.WITHDRAWN)


def _fill_in_sessions(upload: Upload, signatures: QuerySet[Reading]) -> None:
    """A forgery without a session joins the subject's first; a genuine one, only if there is no other."""
    lacking = signatures.exclude(subject="").filter(session="")
    labels: dict[str, list[str]] = {code: [] for code in lacking.values_list("subject", flat=True).distinct()}
    if not labels:
        return
    here = signatures.exclude(session="").values_list("subject", "session").distinct()
    stored = Session.objects.filter(subject__study=upload.study).values_list("subject__code", "label")
    for code, label in [*here, *stored]:
        labels.get(code, []).append(label)
    for code, known in labels.items():
        theirs = lacking.filter(subject=code, genuine=False) if known else lacking.filter(subject=code)
        theirs.update(session=min(known, key=natural_order, default=FIRST_SESSION))


def count_statuses(upload: Upload) -> dict[str, int]:
    return dict(upload.readings.values_list("status").annotate(files=Count("*")))
