import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Fit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cutoff_hz", models.FloatField()),
                ("target_snr_db", models.FloatField()),
                ("version", models.PositiveSmallIntegerField()),
                (
                    "quality",
                    models.CharField(
                        choices=[("good", "Good"), ("poor", "Poor"), ("failed", "Failed")], max_length=6
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("summary", models.BinaryField()),
                ("strokes", models.BinaryField()),
                (
                    "signature",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fits",
                        to="studies.storedsignature",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["quality"], name="fit_quality")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("signature", "cutoff_hz", "target_snr_db", "version"),
                        name="one_fit_per_settings",
                    )
                ],
            },
        ),
    ]
