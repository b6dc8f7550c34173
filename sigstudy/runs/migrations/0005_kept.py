from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0004_remove_erased")]

    operations = [
        # Nobody knows which of the earlier runs have been used, so all stay.
        migrations.AddField("run", "kept", models.BooleanField(default=True)),
        migrations.AlterField("run", "kept", models.BooleanField(default=False)),
        migrations.AlterField(
            "run",
            "stripped",
            models.CharField(
                blank=True,
                choices=[
                    ("erasure", "a subject who took part was erased"),
                    ("undo", "an upload that it had read was undone"),
                    ("move", "it held a subject who existed only through misfiled signatures"),
                    ("superseded", "a newer analysis replaced it, and nobody had exported or kept it"),
                ],
                max_length=10,
            ),
        ),
    ]
