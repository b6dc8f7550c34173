import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("runs", "0001_initial"),
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Alignments",
            fields=[
                (
                    "subject",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="studies.subject",
                    ),
                ),
                ("pairs", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Enrolment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("references", models.ManyToManyField(related_name="+", to="studies.storedsignature")),
                (
                    "subject",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="enrolment",
                        to="studies.subject",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ScoreSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.CharField(max_length=64)),
                ("matcher", models.CharField(max_length=20)),
                ("task_key", models.CharField(max_length=64)),
                ("basis", models.CharField(max_length=40)),
                ("data", models.BinaryField()),
                ("runs", models.ManyToManyField(related_name="score_sets", to="runs.run")),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="score_sets",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["study", "subject"], name="verificatio_study_i_e83491_idx")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("study", "task_key", "matcher"), name="one_score_set_per_task"
                    )
                ],
            },
        ),
    ]
