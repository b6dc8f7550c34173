from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("uploads", "0003_changes_to_facts")]

    operations = [migrations.DeleteModel("Change")]
