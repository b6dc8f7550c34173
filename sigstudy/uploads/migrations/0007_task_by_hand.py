from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("uploads", "0006_tasks_and_variables")]

    operations = [migrations.AddField("reading", "task_by_hand", models.BooleanField(default=False))]
