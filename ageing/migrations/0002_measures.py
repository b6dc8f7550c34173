from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ageing", "0001_initial")]

    operations = [migrations.AddField("fit", "measures", models.JSONField(default=dict))]
