from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0007_variables")]

    operations = [
        migrations.AddField("storedsignature", "reads_otherwise", models.TextField(blank=True)),
        migrations.AddIndex(
            "storedsignature",
            models.Index(
                fields=["study"], condition=models.Q(reads_otherwise__gt=""), name="signatures_read_otherwise"
            ),
        ),
    ]
