import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

CASCADE = django.db.models.deletion.CASCADE


def a_user() -> models.ForeignKey:
    return models.ForeignKey(null=True, on_delete=CASCADE, related_name="+", to=settings.AUTH_USER_MODEL)


class Migration(migrations.Migration):
    dependencies = [("studies", "0001_initial"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.RenameField("study", "erasures", "removals"),
        migrations.AddField("study", "session_order", models.JSONField(default=list)),
        migrations.AddField("subject", "by_hand", models.BooleanField(default=True)),
        migrations.AddField("subject", "former_codes", models.JSONField(default=list)),
        migrations.AddField("session", "by_hand", models.BooleanField(default=True)),
        migrations.AddField("storedsignature", "synthetic", models.BooleanField(default=False)),
        migrations.AddIndex(
            "storedsignature",
            models.Index(
                condition=models.Q(("synthetic", True)), fields=["study"], name="synthetic_signatures"
            ),
        ),
        migrations.AddField("invitation", "invited_by", a_user()),
        migrations.AddField("invitation", "accepted_by", a_user()),
        migrations.AddField(
            "auditentry",
            "signature",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="studies.storedsignature",
            ),
        ),
        migrations.CreateModel(
            "LastSubmit",
            [
                (
                    "user",
                    models.OneToOneField(
                        on_delete=CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("location", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
    ]
