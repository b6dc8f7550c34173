import django.core.serializers.json
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("runs", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("title", models.CharField(max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("receiving", "not finished"),
                            ("reading", "being read"),
                            ("preview", "to be confirmed"),
                            ("importing", "being added"),
                            ("done", "added"),
                            ("undoing", "being undone"),
                            ("undone", "Undone"),
                            ("discarded", "Discarded"),
                        ],
                        default="receiving",
                        max_length=10,
                    ),
                ),
                ("skips_preview", models.BooleanField(default=False)),
                ("may_overwrite", models.BooleanField(default=False)),
                ("files_sent", models.PositiveIntegerField(default=0)),
                ("bytes_sent", models.PositiveBigIntegerField(default=0)),
                ("corrections", models.JSONField(default=dict)),
                ("tables", models.JSONField(default=dict)),
                ("counts", models.JSONField(default=dict)),
                ("reason", models.TextField(blank=True)),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="studies.study",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.BooleanField()),
                (
                    "fields",
                    models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder),
                ),
                (
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.session",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="studies.subject"
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="uploads.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Archive",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("size", models.PositiveBigIntegerField()),
                ("unpacked", models.PositiveIntegerField(default=0)),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="archives",
                        to="uploads.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
                (
                    "archive",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="uploads.archive",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("archive", "index"), name="one_chunk_per_place")
                ],
            },
        ),
        migrations.CreateModel(
            name="StagedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                (
                    "status",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("ready", "new"),
                            ("duplicate", "duplicate"),
                            ("no_rate", "rate unknown"),
                            ("unassigned", "subject or session unknown"),
                            ("unmapped", "columns unknown"),
                            ("error", "unreadable"),
                            ("withdrawn", "consent withdrawn"),
                            ("left_out", "left out"),
                            ("table", "table"),
                            ("clutter", "passed over"),
                        ],
                        max_length=10,
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                ("data", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="uploads.upload",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["upload", "status", "name"], name="uploads_sta_upload__49afc0_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ready", "new"),
                            ("duplicate", "duplicate"),
                            ("no_rate", "rate unknown"),
                            ("unassigned", "subject or session unknown"),
                            ("unmapped", "columns unknown"),
                            ("error", "unreadable"),
                            ("withdrawn", "consent withdrawn"),
                            ("left_out", "left out"),
                            ("table", "table"),
                            ("clutter", "passed over"),
                        ],
                        max_length=10,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("variety", models.CharField(blank=True, max_length=40)),
                ("layout", models.CharField(blank=True, max_length=40)),
                ("rate_hz", models.PositiveIntegerField(default=0)),
                ("rate_source", models.CharField(blank=True, max_length=10)),
                ("unit", models.CharField(blank=True, max_length=10)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("fingerprint", models.CharField(blank=True, max_length=32)),
                ("flags", models.TextField(blank=True)),
                ("subject", models.CharField(blank=True, max_length=64)),
                ("session", models.CharField(blank=True, max_length=64)),
                ("genuine", models.BooleanField(default=True)),
                ("number", models.PositiveIntegerField(default=0)),
                ("month", models.FloatField(null=True)),
                ("by_hand", models.BooleanField(default=False)),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="readings",
                        to="uploads.upload",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["upload", "subject", "session"], name="uploads_rea_upload__6939d4_idx"
                    ),
                    models.Index(
                        fields=["upload", "digest", "subject"], name="uploads_rea_upload__45ff21_idx"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Origin",
            fields=[
                (
                    "signature",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="origin",
                        serialize=False,
                        to="studies.storedsignature",
                    ),
                ),
                ("fingerprint", models.CharField(max_length=32)),
                ("own_flags", models.TextField(blank=True)),
                ("outline", models.BinaryField()),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="origins",
                        to="studies.study",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="origins",
                        to="uploads.upload",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["study", "fingerprint"], name="uploads_ori_study_i_1f0fb7_idx")
                ],
            },
        ),
    ]
