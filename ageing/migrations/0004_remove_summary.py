from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("ageing", "0003_tables")]

    operations = [migrations.RemoveField("fit", "summary")]
