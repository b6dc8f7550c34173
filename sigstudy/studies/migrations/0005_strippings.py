from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0004_long_order_numbers")]

    operations = [migrations.AddField("study", "strippings", models.PositiveIntegerField(default=0))]
