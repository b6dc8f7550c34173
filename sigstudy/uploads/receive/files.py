"""Putting an upload's files into the database, a few megabytes at a time."""

from collections.abc import Iterable, Iterator
from functools import partial

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.db.models.functions import Length

from sigstudy.pen import ReadError, limits
from sigstudy.pen.errors import LeftOut, LimitExceeded
from sigstudy.pen.metadata.tables import is_side_table
from sigstudy.pen.reading import too_large
from sigstudy.pen.roles import AS_ASKED, Role, told_role
from sigstudy.pen.splitting import in_parts
from sigstudy.pen.walking import Member, Walk, is_zip, printable, tidy_name
from sigstudy.uploads.models import StagedFile, Status, Upload
from sigstudy.uploads.receive.archives import CHUNK_BYTES
from sigstudy.uploads.states import hand_to_workers, holding

MOST_BYTES_SENT = 2**30
STATUS_OF_ROLE = {Role.RECORDING: "", Role.TABLE: Status.TABLE, Role.NONE: Status.CLUTTER}
_BATCH_FILES, _BATCH_BYTES = 2000, 16 * limits.MB
_JOB_FILES, _JOB_BYTES = 400, 8 * limits.MB


def staged_batches(upload: Upload, members: Iterable[Member]) -> Iterator[list[StagedFile]]:
    """Unsaved rows, in batches that are quick to write."""
    batch, size = [], 0
    for member in members:
        batch.append(_staged(upload, member))
        size += len(batch[-1].data)
        if len(batch) >= _BATCH_FILES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def stage(upload: Upload, members: Iterable[Member]) -> None:
    for batch in staged_batches(upload, in_parts(members)):
        with holding(upload, Upload.State.RECEIVING):
            StagedFile.objects.bulk_create(batch)


def receive(upload: Upload, sent: list[tuple[str, UploadedFile]]) -> None:
    """Takes one request's files, each beside its path. Zips are kept whole, for workers to unpack."""
    size = sum(file.size or 0 for _, file in sent)
    with holding(upload, Upload.State.RECEIVING):
        upload.set(files_sent=upload.files_sent + len(sent), bytes_sent=upload.bytes_sent + size)
    Walk().count(upload.files_sent, upload.bytes_sent)
    if upload.bytes_sent > MOST_BYTES_SENT:
        raise LimitExceeded("an upload holds at most 1 GB as it is sent; zip it or split it")
    loose = []
    for path, file in sent:
        member = Member(tidy_name(path), partial(_content, file))
        if is_zip(member.name) and not member.is_clutter:
            _keep_archive(upload, member.name, file)
        else:
            loose.append(member)
    stage(upload, loose)


def finish_receiving(upload: Upload) -> None:
    with holding(upload, Upload.State.RECEIVING):
        hand_to_workers(upload, Upload.State.READING, upload.user)


def _content(file: UploadedFile) -> bytes:
    if (file.size or 0) > limits.BYTES_PER_FILE:
        raise too_large("")
    return file.read()


def _keep_archive(upload: Upload, name: str, file: UploadedFile) -> None:
    with holding(upload, Upload.State.RECEIVING):
        archive = upload.archives.create(name=name, size=file.size or 0)
    for index, data in enumerate(iter(partial(file.read, CHUNK_BYTES), b"")):
        with holding(upload, Upload.State.RECEIVING):
            archive.chunks.create(index=index, data=data)


def _staged(upload: Upload, member: Member) -> StagedFile:
    staged = StagedFile(upload_id=upload.pk, name=member.name, data=b"")
    role = told_role(member.name, upload.corrections.get("roles", {}))
    is_clutter = member.is_clutter and role in (None, Role.NONE)
    if is_clutter and (upload.skips_preview or not member.may_be_data):
        staged.status = Status.CLUTTER
        return staged
    try:
        if role == Role.NONE:
            raise LeftOut(AS_ASKED)
        staged.data = member.load()
    except ReadError as error:
        staged.status = Status.LEFT_OUT if isinstance(error, LeftOut) else Status.ERROR
        staged.problem = problem_text(error)
    else:
        staged.status = STATUS_OF_ROLE[role or (Role.TABLE if is_side_table(staged.data) else Role.RECORDING)]
    if is_clutter:  # its content waits, in case the preview gives it another role
        staged.status, staged.problem = Status.CLUTTER, ""
    return staged


def in_sized_batches(files: QuerySet[StagedFile]) -> list[list[int]]:
    """Their ids, in batches that make a job of about a quarter of a second."""
    batches: list[list[int]] = []
    room = 0
    for pk, size in files.order_by("pk").values_list("pk", Length("data")).iterator():
        if not batches or size > room or len(batches[-1]) == _JOB_FILES:
            batches.append([])
            room = _JOB_BYTES
        batches[-1].append(pk)
        room -= size
    return batches


def problem_text(error: ReadError) -> str:
    """Without the file's name, which is shown beside it."""
    return printable(str(ReadError(error.cause, error.line)))
