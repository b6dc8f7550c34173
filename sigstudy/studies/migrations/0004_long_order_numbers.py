from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0003_signatures_and_invitations")]

    operations = [
        migrations.AlterField("storedsignature", "number", models.PositiveBigIntegerField(default=0))
    ]
