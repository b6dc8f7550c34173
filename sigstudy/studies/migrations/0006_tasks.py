from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0005_strippings"),
    ]

    operations = [
        migrations.AddField(
            model_name="storedsignature",
            name="task",
            field=models.CharField(default="signature", max_length=64),
        ),
    ]
