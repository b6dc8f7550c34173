from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("verification", "0003_tables")]

    operations = [migrations.AlterField("scoreset", "matcher", models.CharField(max_length=40))]
