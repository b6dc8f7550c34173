import hashlib

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from sigstudy.runs.models import Run
from sigstudy.studies.models import StoredSignature, Study, Subject
from verification.methods import Pairs, Scores


def key_within(key: str, part: object) -> str:
    """A `task_key` for scores that depend on one more thing."""
    return hashlib.sha256(f"{key} {part!r}".encode()).hexdigest()


class ScoreSet(models.Model):
    """One matcher's scores for one subject. It never changes, so runs that ask for the same work share it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="score_sets")
    runs = models.ManyToManyField(Run, related_name="score_sets")
    subject = models.CharField(max_length=64)  # the code at the time
    matcher = models.CharField(max_length=40)
    task_key = models.CharField(max_length=64)
    basis = models.CharField(max_length=40)  # sets with one basis give a pair of signatures the same score
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "task_key", "matcher"], name="one_score_set_per_task")
        ]
        indexes = [models.Index(fields=["study", "subject"])]

    def __str__(self) -> str:
        return f"{self.matcher} scores of {self.subject}"

    def load(self) -> Scores:
        return Scores.from_bytes(self.data)


class Alignments(models.Model):
    """What aligning has found for a subject's templates so far. Losing it only costs time."""

    subject = models.OneToOneField(Subject, models.CASCADE, primary_key=True, related_name="+")
    pairs = models.BinaryField()

    def __str__(self) -> str:
        return f"alignments of subject {self.pk}"

    @classmethod
    def pairs_of(cls, study_id: int, code: str) -> Pairs:
        stored = cls.objects.filter(subject__study=study_id, subject__code=code).first()
        return Pairs.from_bytes(stored.pairs if stored else None)


class Enrolment(models.Model):
    """The references against which a subject's questioned signatures are decided."""

    subject = models.OneToOneField(Subject, models.CASCADE, related_name="enrolment")
    references = models.ManyToManyField(StoredSignature, related_name="+")
    enrolled_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"enrolment of {self.subject}"

    def get_absolute_url(self) -> str:
        return reverse("verification:question", args=[self.subject.study_id, self.subject_id])
