from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from sigstudy.extensions import RUN_KINDS
from sigstudy.studies.models import Study


class Run(models.Model):
    """One piece of background work as the user sees it. Once done, only an erasure changes it."""

    class State(models.TextChoices):
        ACTIVE = "active"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    kind = models.CharField(max_length=40)  # a key of RUN_KINDS
    title = models.CharField(max_length=200)
    automatic = models.BooleanField(default=False)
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
    inputs = models.JSONField(default=dict)  # counts; the list itself is an artifact
    summary = models.JSONField(default=dict)  # results that name no subject, and so outlive an erasure
    erased = models.BooleanField(default=False)  # a subject who took part was erased, and the artifacts too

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
    def outdated(self) -> bool:
        return self.is_analysis and self.revision < self.study.revision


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


class Artifact(models.Model):
    """A named part of a run's result."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="artifacts")
    name = models.CharField(max_length=100)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_artifact_per_name")]

    def __str__(self) -> str:
        return self.name


class Worker(models.Model):
    name = models.CharField(max_length=32, primary_key=True)
    host = models.CharField(max_length=255)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
