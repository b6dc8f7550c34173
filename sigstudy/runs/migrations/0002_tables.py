import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0001_initial"), ("studies", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("artifact", "one_artifact_per_name"),
        migrations.RenameModel("Artifact", "ResultTable"),
        migrations.AlterField(
            "resulttable",
            "run",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="tables", to="runs.run"
            ),
        ),
        # Format 0 is whatever 0.1.0 stored. The apps' own migrations turn it into tables, or drop it.
        migrations.AddField(
            "resulttable", "format", models.PositiveSmallIntegerField(default=0), preserve_default=False
        ),
        migrations.AddConstraint(
            "resulttable", models.UniqueConstraint(fields=("run", "name"), name="one_table_per_name")
        ),
        migrations.AddField("run", "default_since", models.DateTimeField(null=True)),
        migrations.AddField("run", "last_signature", models.PositiveBigIntegerField(default=0)),
        migrations.AddField("run", "synthetic", models.BooleanField(default=False)),
        migrations.AddField(
            "run", "subjects", models.ManyToManyField(related_name="runs", to="studies.subject")
        ),
        migrations.AddField(
            "run",
            "stripped",
            models.CharField(
                blank=True,
                choices=[
                    ("erasure", "a subject who took part was erased"),
                    ("undo", "an upload that it had read was undone"),
                    ("move", "it held a subject who existed only through misfiled signatures"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            "CachedPage",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("code", models.CharField(max_length=64)),
                ("data", models.BinaryField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pages", to="runs.run"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("run", "name"), name="one_page_per_name")]
            },
        ),
    ]
