from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("runs", "0003_inputs")]

    operations = [migrations.RemoveField("run", "erased")]
