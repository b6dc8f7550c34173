from functools import cached_property

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from sigstudy import __version__
from sigstudy.pen.schedule import UNORDERED
from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.studies.models import Study, Subject
from sigstudy.studies.removal import Cause
from sigstudy.studies.roles import Right

SUPERSEDED, VARIABLE = "superseded", "variable"
_WHY_STRIPPED = [
    *Cause.choices,
    (SUPERSEDED, "a newer analysis replaced it, and nobody had exported or kept it"),
    (VARIABLE, "it held a variable that was removed, or that only admins may now see"),
]


class Run(models.Model):
    """One piece of background work as the user sees it. Its results never change, but may be stripped."""

    class State(models.TextChoices):
        ACTIVE = "active"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    kind = models.CharField(max_length=40)  # a key of RUN_KINDS
    title = models.CharField(max_length=200)
    automatic = models.BooleanField(default=False)
    default_since = models.DateTimeField(null=True)  # of those that have one, the latest is the default
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    activity = models.CharField(max_length=100, blank=True)  # the stage now under way, and how far it is
    items_done = models.PositiveIntegerField(default=0)
    items_total = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    settings = models.JSONField(default=dict)
    seed = models.PositiveIntegerField(default=0)
    version = models.CharField(max_length=20)
    revision = models.PositiveIntegerField()  # of the study, when the inputs were taken
    inputs = models.JSONField(default=dict)  # counts; the list itself is a table
    subjects = models.ManyToManyField(Subject, related_name="runs")  # who took part
    last_signature = models.PositiveBigIntegerField(default=0)  # the highest id among the inputs
    synthetic = models.BooleanField(default=False)  # whether any input is
    summary = models.JSONField(default=dict)  # results that name no subject, and so outlive a removal
    kept = models.BooleanField(default=False)  # someone has used it, so a successor leaves its results alone
    stripped = models.CharField(max_length=10, choices=_WHY_STRIPPED, blank=True)  # why its tables are gone

    class Meta:
        indexes = [models.Index(fields=["study", "state", "kind"])]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse(RUN_KINDS[self.kind].url_name or "runs:detail", args=[self.study_id, self.pk])

    @property
    def is_analysis(self) -> bool:
        return RUN_KINDS[self.kind].is_analysis

    @property
    def changes_data(self) -> bool:
        return RUN_KINDS[self.kind].changes_data

    def right_to_control(self, user: User) -> Right:
        """What it takes for this user to cancel or retry it."""
        return (
            Right.ANALYSE
            if self.is_analysis
            else Right.UPLOAD
            if self.requested_by_id == user.pk
            else Right.MANAGE
        )

    @property
    def outdated(self) -> bool:
        """Whether the study's data, its settings or the methods have changed since this analysis."""
        basis = RUN_KINDS[self.kind].basis_in(self.study)
        return self.is_analysis and (
            self.revision < self.study.revision
            or self.version != __version__
            or any(self.settings.get(name) != value for name, value in basis.items())
        )

    @property
    def lacks_order(self) -> bool:
        """Whether it left subjects out because the order of their sessions was unknown."""
        return UNORDERED in self.inputs.get("left_out", {})

    @property
    def why_stopped(self) -> str:
        """Of a run that failed or was cancelled, in words that follow its title."""
        ending = "failed." if self.state == self.State.FAILED else "was cancelled."
        partial = "Only a part of it may be done, and analyses take the study as it now stands."
        return " ".join(filter(None, [ending, self.error, partial * self.changes_data]))

    @cached_property
    def withheld(self) -> bool:
        """While someone who took part has withdrawn consent, only the summary may be shown."""
        return self.subjects.exclude(withdrawn_at=None).exists()

    @property
    def has_results(self) -> bool:
        """Every page and download asks this before it reads the run's tables."""
        return self.state == self.State.DONE and not self.stripped and not self.withheld


class Job(models.Model):
    """Work that is still to do. It is deleted in the transaction that stores its result."""

    class State(models.TextChoices):
        WAITING = "waiting"  # for an earlier stage, or for a retry by the user
        QUEUED = "queued"
        RUNNING = "running"

    run = models.ForeignKey(Run, models.CASCADE, related_name="jobs")
    stage = models.PositiveIntegerField()
    activity = models.CharField(max_length=100)
    step = models.CharField(max_length=200)  # dotted path of a function (job) -> None
    give_up = models.CharField(max_length=200, blank=True)  # dotted path of a function (job, error) -> None
    items = models.JSONField(default=list)
    priority = models.PositiveSmallIntegerField()  # lowest first
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.CharField(max_length=32, blank=True)  # new for each attempt
    worker = models.CharField(max_length=32, blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "priority", "id"]), models.Index(fields=["run", "state"])]

    def __str__(self) -> str:
        return self.step

    @property
    def size(self) -> int:
        return len(self.items) or 1


class ResultTable(models.Model):
    """See storage.py."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="tables")
    name = models.CharField(max_length=100)
    format = models.PositiveSmallIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_table_per_name")]

    def __str__(self) -> str:
        return self.name


class CachedPage(models.Model):
    """What was drawn from a run's tables. Losing it only costs time."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="pages")
    name = models.CharField(max_length=100)
    code = models.CharField(max_length=64)  # a digest of the source that drew it
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_page_per_name")]

    def __str__(self) -> str:
        return self.name


class Worker(models.Model):
    name = models.CharField(max_length=32, primary_key=True)
    host = models.CharField(max_length=255)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
