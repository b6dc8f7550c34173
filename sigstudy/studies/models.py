from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from sigstudy.pen import Signature
from sigstudy.pen.metadata.ages import OLDEST, YOUNGEST, Birth
from sigstudy.pen.metadata.roster import LONGEST_DEVICE, LONGEST_LABEL
from sigstudy.pen.tasks import LONGEST_TASK, SIGNATURE
from sigstudy.pen.variables import LONGEST_HEADING, LONGEST_NAME, SESSION, SUBJECT, Kind, Variable
from sigstudy.studies.roles import Role

USER = settings.AUTH_USER_MODEL
READ_OTHERWISE = models.Q(reads_otherwise__gt="")
FLAGGED = models.Q(flags__gt="", excluded_reason="")  # the signatures that await a second look
_AGES = [MinValueValidator(YOUNGEST), MaxValueValidator(OLDEST)]


class Study(models.Model):
    name = models.CharField(max_length=120, unique=True)
    description = models.TextField(blank=True, max_length=4000)
    start_date = models.DateField(
        null=True, blank=True, help_text="Gives ages at sessions that have a nominal offset but no date."
    )
    session_order = models.JSONField(default=list)  # labels, for sessions that dates and numbers leave open
    synthetic = models.BooleanField(default=False)  # whether any of its signatures is
    settings = models.JSONField(default=dict)  # by topic, such as "fit"
    revision = models.PositiveIntegerField(default=0)  # rises whenever the input of analyses changes
    removals = models.PositiveIntegerField(default=0)  # work begun before the latest one may not be saved
    strippings = models.PositiveIntegerField(default=0)  # rises whenever runs give up their results
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("studies:overview", args=[self.pk])

    @property
    def consenting_subjects(self) -> "models.QuerySet[Subject]":
        return self.subjects.filter(withdrawn_at=None)


def not_expired() -> models.Q:
    """Of a membership or an invitation."""
    return models.Q(last_day=None) | models.Q(last_day__gte=timezone.localdate())


class Grant(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="%(class)ss")
    role = models.CharField(max_length=10, choices=Role, default=Role.UPLOADER)
    sees_ink = models.BooleanField(
        "may see ink", default=False, help_text="Drawn signatures, original files and stroke-level data."
    )
    last_day = models.DateField("last day of access", null=True, blank=True, help_text="Empty for no expiry.")

    class Meta:
        abstract = True

    @property
    def expired(self) -> bool:
        """The opposite of `not_expired`, for a row at hand."""
        return self.last_day is not None and self.last_day < timezone.localdate()


class Membership(Grant):
    user = models.ForeignKey(USER, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_membership_each")]

    def __str__(self) -> str:
        return f"{self.user} as {self.role}"


class Invitation(Grant):
    note = models.CharField("for whom", max_length=120, blank=True)
    token_hash = models.CharField(max_length=64, unique=True)
    link_expires_at = models.DateTimeField()
    invited_by = models.ForeignKey(USER, models.CASCADE, null=True, related_name="+")
    accepted_by = models.ForeignKey(USER, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"invitation as {self.role}"


class Subject(models.Model):
    class Sex(models.TextChoices):
        FEMALE = "female"
        MALE = "male"
        OTHER = "other"

    class Hand(models.TextChoices):
        RIGHT = "right"
        LEFT = "left"
        BOTH = "both"

    study = models.ForeignKey(Study, models.CASCADE, related_name="subjects")
    code = models.CharField(max_length=LONGEST_LABEL, help_text="A pseudonym, never a name.")
    birth_date = models.DateField(null=True, blank=True)
    birth_year = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1850)], help_text="If the date is not known."
    )
    age = models.FloatField(
        "age at the first session",
        null=True,
        blank=True,
        validators=_AGES,
        help_text="If the birth date is not known.",
    )
    sex = models.CharField(max_length=6, choices=Sex, blank=True)
    hand = models.CharField(max_length=5, choices=Hand, blank=True)
    values = models.JSONField(default=dict)  # of variables, as text by name; read them through a `Roster`
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    by_hand = models.BooleanField(default=True)  # someone created it or typed a fact, so it outlives uploads
    former_codes = models.JSONField(default=list)  # which a removal must find too

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "code"], name="one_subject_per_code")]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("studies:subject", args=[self.study_id, self.pk])

    @property
    def birth(self) -> Birth | None:
        return self.birth_date or self.birth_year

    @birth.setter
    def birth(self, birth: Birth | None) -> None:
        self.birth_date, self.birth_year = (None, birth) if isinstance(birth, int) else (birth, None)


class Session(models.Model):
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="sessions")
    label = models.CharField(
        max_length=LONGEST_LABEL, help_text="Sessions with one label are compared across subjects."
    )
    date = models.DateField(null=True, blank=True)
    offset_days = models.FloatField(
        "nominal offset (days)",
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(36525)],
        help_text="Days from the start of the study, if the date is not known. A month is 30.44 days.",
    )
    device = models.CharField(max_length=LONGEST_DEVICE, blank=True)
    age = models.FloatField(
        null=True, blank=True, validators=_AGES, help_text="At this session, if the birth date is not known."
    )
    values = models.JSONField(default=dict)  # as for a subject
    by_hand = models.BooleanField(default=True)  # likewise

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "label"], name="one_session_per_label")]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("studies:session", args=[self.subject.study_id, self.pk])


class StoredVariable(models.Model):
    """What a variable is. Its values are with the subjects and sessions."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="variables")
    name = models.CharField(max_length=LONGEST_NAME)
    label = models.CharField(max_length=LONGEST_HEADING)
    kind = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in Kind])
    of = models.CharField(
        "one value for each", max_length=10, choices=[(SUBJECT, SUBJECT), (SESSION, SESSION)]
    )
    by_hand = models.BooleanField(default=True)  # someone created or edited it, so it outlives uploads

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_variable_per_name")]

    def __str__(self) -> str:
        return self.name

    def as_variable(self) -> Variable:
        return Variable(self.name, self.label, Kind(self.kind), self.of)


class StoredSignature(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="signatures")
    session = models.ForeignKey(Session, models.CASCADE, related_name="signatures")
    file = models.CharField(max_length=500)  # its name in the upload
    task = models.CharField(max_length=LONGEST_TASK, default=SIGNATURE)
    genuine = models.BooleanField(default=True)  # else a skilled forgery of the session's subject
    number = models.PositiveBigIntegerField(default=0)  # order of signing
    digest = models.CharField(max_length=64)  # equal for the same recording
    layout = models.CharField(max_length=40)
    rate_hz = models.FloatField()
    unit = models.CharField(max_length=10)
    duration = models.FloatField()
    synthetic = models.BooleanField(default=False)
    flags = models.TextField(blank=True)  # quality-control findings, one "Name: sentence." on each line
    excluded_reason = models.CharField(max_length=300, blank=True)  # empty: takes part in analyses
    reads_otherwise = models.TextField(blank=True)  # how today's reading of its original differs, a line each

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "digest"], name="one_copy_per_session")]
        indexes = [
            models.Index(fields=["study", "digest"]),
            models.Index(fields=["study"], condition=models.Q(synthetic=True), name="synthetic_signatures"),
            models.Index(fields=["study"], condition=READ_OTHERWISE, name="signatures_read_otherwise"),
        ]

    def __str__(self) -> str:
        return self.file

    def get_absolute_url(self) -> str:
        return reverse("studies:signature", args=[self.study_id, self.pk])

    @property
    def short_name(self) -> str:
        return self.file.rpartition("/")[2]

    @property
    def flag_names(self) -> list[str]:
        return list(dict.fromkeys(flag.partition(":")[0] for flag in self.flags.splitlines()))

    @property
    def kind(self) -> str:
        return "genuine" if self.genuine else "skilled forgery"


class Ink(models.Model):
    """A signature's bytes, kept apart so that listing signatures does not read them."""

    signature = models.OneToOneField(StoredSignature, models.CASCADE, primary_key=True, related_name="ink")
    points = models.BinaryField()  # as read at upload, so that a later reader cannot change a result
    original = models.BinaryField()

    def __str__(self) -> str:
        return f"ink of signature {self.pk}"

    def load(self) -> Signature:
        return Signature.from_bytes(self.points)


class AuditEntry(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="audit_entries")
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=150)  # a name, so that the entry outlives the account
    action = models.CharField(max_length=40)
    subject = models.ForeignKey(Subject, models.SET_NULL, null=True, related_name="+")
    signature = models.ForeignKey(StoredSignature, models.SET_NULL, null=True, related_name="+")
    detail = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.action} by {self.actor}"


class LastSubmit(models.Model):
    """The form that a user sent last, and the page that it led to."""

    user = models.OneToOneField(USER, models.CASCADE, primary_key=True, related_name="+")
    key = models.CharField(max_length=64)
    location = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"last submit of user {self.pk}"
