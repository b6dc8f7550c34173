from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("uploads", "0005_duplicate"),
    ]

    operations = [
        migrations.AddField(
            model_name="reading",
            name="task",
            field=models.CharField(default="signature", max_length=64),
        ),
        migrations.AlterField(
            model_name="fact",
            name="name",
            field=models.CharField(blank=True, max_length=80),
        ),
    ]
