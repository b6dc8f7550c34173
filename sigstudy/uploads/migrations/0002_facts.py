import django.core.serializers.json
import django.db.models.deletion
from django.db import migrations, models


def belongs_to(model: str, related_name: str, null: bool = True) -> models.ForeignKey:
    return models.ForeignKey(
        null=null, on_delete=django.db.models.deletion.CASCADE, related_name=related_name, to=model
    )


class Migration(migrations.Migration):
    dependencies = [("uploads", "0001_initial"), ("studies", "0003_signatures_and_invitations")]

    operations = [
        migrations.AddField("upload", "revision", models.PositiveIntegerField(null=True)),
        migrations.AddField("reading", "session_assumed", models.BooleanField(default=False)),
        migrations.CreateModel(
            "Fact",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=20)),
                (
                    "value",
                    models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder, null=True),
                ),
                ("implied", models.BooleanField(default=False)),
                ("study", belongs_to("studies.study", "facts", null=False)),
                ("subject", belongs_to("studies.subject", "+")),
                ("session", belongs_to("studies.session", "+")),
                ("upload", belongs_to("uploads.upload", "facts")),
            ],
        ),
    ]
