from typing import Any, NotRequired, TypedDict

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.urls import reverse
from django.utils import timezone

from sigstudy.pen.metadata.roster import LONGEST_LABEL
from sigstudy.pen.tasks import LONGEST_TASK, SIGNATURE
from sigstudy.runs.models import Run
from sigstudy.studies.models import FLAGGED, Session, StoredSignature, Study, Subject

EVERY_VARIETY = "*"


class ColumnMapping(TypedDict):
    headings: list[str]
    columns: dict[str, Any]  # the fields of `Columns`
    upload: NotRequired[int]  # that taught the study this


class Corrections(TypedDict, total=False):
    """What an uploader has told the preview. A variety is a layout, or the headings of an unknown table."""

    varieties: dict[str, dict[str, Any]]  # the fields of `ReadOptions`, by variety
    columns: dict[str, ColumnMapping]  # by variety
    pattern: str
    date_order: str
    order: list[str]  # of sessions
    tables: dict[str, Any]  # the fields of `TableAnswers`
    labels: str  # "tasks" or "repeats": what the `unclear` ones tell apart
    unclear: list[str]  # labels in the files' names that may or may not be tasks
    task_names: dict[str, str]
    repeats: dict[str, str]  # the task that each of the unclear labels repeats, if that was the answer
    renamed_tasks: dict[str, str]  # in the preview
    taught: dict[str, str]  # new names of tasks, for later uploads. This alone stays once it is added.
    into: list[str] | None  # a subject and a session that take every file
    task: str  # of every file
    kind: str  # likewise
    roles: dict[str, list[str]]  # files' names by `Role`, from a command
    writers: str  # "same" or "apart": whom one code in the `rivals` means
    rivals: list[str]  # folders
    # Since it was sent: a subject, their session or None, and the new name.
    renames: list[tuple[str, str | None, str]]


class Upload(models.Model):
    """One batch of files, from its first byte to its undoing."""

    class State(models.TextChoices):
        RECEIVING = "receiving", "not finished"
        READING = "reading", "being read"
        PREVIEW = "preview", "to be confirmed"
        IMPORTING = "importing", "being added"
        DONE = "done", "added"
        UNDOING = "undoing", "being undone"
        UNDONE = "undone"
        DISCARDED = "discarded"

    UNCONFIRMED = (State.RECEIVING, State.READING, State.PREVIEW)

    study = models.ForeignKey(Study, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    title = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.RECEIVING)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")  # the latest
    skips_preview = models.BooleanField(default=False)
    may_overwrite = models.BooleanField(default=False)  # whether its tables may change values already there
    files_sent = models.PositiveIntegerField(default=0)
    bytes_sent = models.PositiveBigIntegerField(default=0)
    corrections = models.JSONField(default=dict)  # `Corrections`
    tables = models.JSONField(default=dict)  # `Report`
    reader = models.PositiveSmallIntegerField(default=0)  # the `READER_VERSION` of its preview
    revision = models.PositiveIntegerField(null=True)  # of the study, when the upload was last planned
    counts = models.JSONField(default=dict)  # files by status, once confirmed
    reason = models.TextField(blank=True)  # why it was discarded, unless a person did that

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("uploads:detail", args=[self.study_id, self.pk])

    @property
    def nameless_title(self) -> str:
        """For when its title, which is a file's or a folder's name, may name someone who has been removed."""
        return f"Upload {self.pk}"

    @property
    def sender(self) -> str:
        return str(self.user or ("the command line" if self.skips_preview else "a removed account"))

    @property
    def signatures(self) -> models.QuerySet[StoredSignature]:
        return StoredSignature.objects.filter(origin__upload=self)

    @property
    def sole_signatures(self) -> models.QuerySet[StoredSignature]:
        """Those that no later upload held too."""
        return self.signatures.filter(duplicates=None)

    def totals(self) -> dict[str, int]:
        return self.signatures.aggregate(
            subjects=models.Count("session__subject", distinct=True),
            sessions=models.Count("session", distinct=True),
            forgeries=models.Count("pk", filter=models.Q(genuine=False)),
            flagged=models.Count("pk", filter=FLAGGED),
        )

    def set(self, **fields: object) -> None:
        """Saves these fields alone, since workers and the browser change different ones."""
        for name, value in fields.items():
            setattr(self, name, value)
        self.save(update_fields=fields)


class Archive(models.Model):
    """A zip as it was sent. It is deleted once it is unpacked."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="archives")
    name = models.CharField(max_length=500)
    size = models.PositiveBigIntegerField()
    unpacked = models.PositiveIntegerField(default=0)  # members staged so far

    def __str__(self) -> str:
        return self.name


class Chunk(models.Model):
    archive = models.ForeignKey(Archive, models.CASCADE, related_name="chunks")
    index = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["archive", "index"], name="one_chunk_per_place")]

    def __str__(self) -> str:
        return f"chunk {self.index}"


class Status(models.TextChoices):
    READY = "ready", "new"
    DUPLICATE = "duplicate", "duplicate"
    NO_RATE = "no_rate", "rate unknown"
    UNASSIGNED = "unassigned", "not assigned"
    UNMAPPED = "unmapped", "columns unknown"
    ERROR = "error", "unreadable"
    WITHDRAWN = "withdrawn", "consent withdrawn"
    LEFT_OUT = "left_out", "left out"
    TABLE = "table", "table"
    CLUTTER = "clutter", "passed over"

    @property
    def is_problem(self) -> bool:
        return self in PROBLEMS


PROBLEMS = (Status.ERROR, Status.UNMAPPED, Status.NO_RATE, Status.UNASSIGNED, Status.WITHDRAWN)
OMITTED = models.Q(status=Status.LEFT_OUT, layout="")  # readings left out by their layout, which says why


class StagedFile(models.Model):
    """A file's bytes, until they enter the study or are discarded."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files", db_index=False)
    name = models.CharField(max_length=500)
    status = models.CharField(max_length=10, choices=Status, blank=True)  # where known before reading
    problem = models.TextField(blank=True)
    neighbours = models.CharField(max_length=40, blank=True)  # their layout, if it was first read otherwise
    data = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["upload", "status", "name"])]

    def __str__(self) -> str:
        return self.name


class Reading(models.Model):
    """What was understood of the staged file with the same id. Those with a problem outlive their bytes."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="readings", db_index=False)
    name = models.CharField(max_length=500)
    status = models.CharField(max_length=10, choices=Status)
    note = models.TextField(blank=True)  # the problem, or a doubt
    variety = models.CharField(max_length=40, blank=True)  # the files that a correction applies to alike

    layout = models.CharField(max_length=40, blank=True)  # empty: not a signature
    rate_hz = models.PositiveIntegerField(default=0)
    rate_source = models.CharField(max_length=10, blank=True)  # "assumed", "unknown", "as told" or measured
    unit = models.CharField(max_length=10, blank=True)
    digest = models.CharField(max_length=64, blank=True)
    fingerprint = models.CharField(max_length=32, blank=True)
    checksum = models.CharField(max_length=32, blank=True)
    flags = models.TextField(blank=True)

    subject = models.CharField(max_length=LONGEST_LABEL, blank=True)
    session = models.CharField(max_length=LONGEST_LABEL, blank=True)
    session_assumed = models.BooleanField(default=False)  # its name gives none, so the plan chooses one
    task = models.CharField(max_length=LONGEST_TASK, default=SIGNATURE)
    genuine = models.BooleanField(default=True)
    number = models.PositiveIntegerField(default=0)
    month = models.FloatField(null=True)
    kind_unclear = models.BooleanField(default=False)
    named_as_copy = models.BooleanField(default=False)
    stated = models.JSONField(default=list)  # pairs; see `Recording`
    # Assigned in the preview, which a new reading respects.
    subject_by_hand = models.BooleanField(default=False)
    session_by_hand = models.BooleanField(default=False)
    task_by_hand = models.BooleanField(default=False)
    kind_by_hand = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["upload", "subject", "session"]),
            models.Index(fields=["upload", "digest", "subject"]),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def short_name(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def is_problem(self) -> bool:
        return self.status in PROBLEMS

    @property
    def by_hand(self) -> bool:
        return self.subject_by_hand or self.session_by_hand or self.task_by_hand or self.kind_by_hand

    @property
    def message(self) -> str:
        """The file, the line where there is one, and the cause."""
        cause = self.note or self.get_status_display()
        return f"{self.name}{', ' if cause.startswith('line ') else ': '}{cause}"


class Origin(models.Model):
    """The upload that brought a signature, how it was read, and what quality control needs to know of it."""

    signature = models.OneToOneField(StoredSignature, models.CASCADE, primary_key=True, related_name="origin")
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="origins")
    study = models.ForeignKey(Study, models.CASCADE, related_name="origins", db_index=False)
    fingerprint = models.CharField(max_length=32)
    checksum = models.CharField(max_length=32, blank=True)  # of its original, however that was read
    own_flags = models.TextField(blank=True)  # those that don't depend on other signatures
    kept_flags = models.TextField(blank=True)  # the names of those that someone has found harmless
    outline = models.BinaryField()
    options = models.JSONField(null=True)  # the `ReadOptions` that were set; 0.1.0 did not keep them
    declined = models.TextField(blank=True)  # its `reads_otherwise`, once an admin has left it as it was
    reader = models.PositiveSmallIntegerField(default=0)  # the latest `READER_VERSION` that saw its original

    class Meta:
        # Look for the same ink through this alone: reached through a join, SQLite scans the whole study.
        indexes = [
            models.Index(fields=["study", "fingerprint"]),
            models.Index(fields=["study", "checksum"], name="origins_by_checksum"),
            models.Index(fields=["study", "reader"], name="origins_by_reader"),
        ]

    def __str__(self) -> str:
        return f"origin of signature {self.pk}"


class Duplicate(models.Model):
    """A file of a confirmed upload that the study had already. See duplicates.py."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="duplicates", db_index=False)
    signature = models.ForeignKey(StoredSignature, models.CASCADE, related_name="duplicates")
    name = models.CharField(max_length=500)
    number = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "signature"], name="one_duplicate_each")]

    def __str__(self) -> str:
        return self.name


class Fact(models.Model):
    """A statement about a session, a subject or the study. See facts.py."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="facts")
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="+")
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="facts")  # none: it was typed
    name = models.CharField(max_length=80, blank=True)  # empty: the record exists
    value = models.JSONField(null=True, encoder=DjangoJSONEncoder)
    implied = models.BooleanField(default=False)  # by a recording or its name, so it only fills a gap

    def __str__(self) -> str:
        return self.name or "exists"
