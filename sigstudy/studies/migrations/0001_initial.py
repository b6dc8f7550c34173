import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredSignature",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file", models.CharField(max_length=500)),
                ("genuine", models.BooleanField(default=True)),
                ("number", models.PositiveIntegerField(default=0)),
                ("digest", models.CharField(max_length=64)),
                ("layout", models.CharField(max_length=40)),
                ("rate_hz", models.FloatField()),
                ("unit", models.CharField(max_length=10)),
                ("duration", models.FloatField()),
                ("flags", models.TextField(blank=True)),
                ("excluded_reason", models.CharField(blank=True, max_length=300)),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "label",
                    models.CharField(
                        help_text="Sessions with one label are compared across subjects.", max_length=64
                    ),
                ),
                ("date", models.DateField(blank=True, null=True)),
                (
                    "offset_days",
                    models.FloatField(
                        blank=True,
                        help_text="Days from the start of the study, if the date is not known. A month is 30.44 days.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(36525),
                        ],
                        verbose_name="nominal offset (days)",
                    ),
                ),
                ("device", models.CharField(blank=True, max_length=120)),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120, unique=True)),
                ("description", models.TextField(blank=True, max_length=4000)),
                (
                    "start_date",
                    models.DateField(
                        blank=True,
                        help_text="Gives ages at sessions that have a nominal offset but no date.",
                        null=True,
                    ),
                ),
                ("synthetic", models.BooleanField(default=False)),
                ("settings", models.JSONField(default=dict)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("erasures", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Ink",
            fields=[
                (
                    "signature",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="ink",
                        serialize=False,
                        to="studies.storedsignature",
                    ),
                ),
                ("points", models.BinaryField()),
                ("original", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="storedsignature",
            name="session",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="signatures", to="studies.session"
            ),
        ),
        migrations.AddField(
            model_name="storedsignature",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="signatures", to="studies.study"
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("uploader", "Uploader"), ("analyst", "Analyst"), ("admin", "Admin")],
                        default="uploader",
                        max_length=10,
                    ),
                ),
                (
                    "sees_ink",
                    models.BooleanField(
                        default=False,
                        help_text="Drawn signatures, original files and stroke-level data.",
                        verbose_name="may see ink",
                    ),
                ),
                (
                    "last_day",
                    models.DateField(
                        blank=True,
                        help_text="Empty for no expiry.",
                        null=True,
                        verbose_name="last day of access",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("uploader", "Uploader"), ("analyst", "Analyst"), ("admin", "Admin")],
                        default="uploader",
                        max_length=10,
                    ),
                ),
                (
                    "sees_ink",
                    models.BooleanField(
                        default=False,
                        help_text="Drawn signatures, original files and stroke-level data.",
                        verbose_name="may see ink",
                    ),
                ),
                (
                    "last_day",
                    models.DateField(
                        blank=True,
                        help_text="Empty for no expiry.",
                        null=True,
                        verbose_name="last day of access",
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=120, verbose_name="for whom")),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("link_expires_at", models.DateTimeField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Subject",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(help_text="A pseudonym, never a name.", max_length=64)),
                ("birth_date", models.DateField(blank=True, null=True)),
                (
                    "birth_year",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="If the date is not known.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1850)],
                    ),
                ),
                (
                    "sex",
                    models.CharField(
                        blank=True,
                        choices=[("female", "Female"), ("male", "Male"), ("other", "Other")],
                        max_length=6,
                    ),
                ),
                (
                    "hand",
                    models.CharField(
                        blank=True,
                        choices=[("right", "Right"), ("left", "Left"), ("both", "Both")],
                        max_length=5,
                    ),
                ),
                ("withdrawn_at", models.DateTimeField(blank=True, null=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="subjects",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="session",
            name="subject",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="sessions", to="studies.subject"
            ),
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("actor", models.CharField(max_length=150)),
                ("action", models.CharField(max_length=40)),
                ("detail", models.TextField(blank=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="studies.study",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="studies.subject",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="storedsignature",
            index=models.Index(fields=["study", "digest"], name="studies_sto_study_i_ec1781_idx"),
        ),
        migrations.AddConstraint(
            model_name="storedsignature",
            constraint=models.UniqueConstraint(fields=("session", "digest"), name="one_copy_per_session"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("study", "user"), name="one_membership_each"),
        ),
        migrations.AddConstraint(
            model_name="subject",
            constraint=models.UniqueConstraint(fields=("study", "code"), name="one_subject_per_code"),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(fields=("subject", "label"), name="one_session_per_label"),
        ),
    ]
