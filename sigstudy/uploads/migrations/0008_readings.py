from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("uploads", "0007_task_by_hand")]

    operations = [
        migrations.RenameField("reading", "by_hand", "subject_by_hand"),
        *(
            migrations.AddField("reading", name, models.BooleanField(default=False))
            for name in ("session_by_hand", "kind_by_hand", "kind_unclear", "named_as_copy")
        ),
        migrations.AddField("reading", "stated", models.JSONField(default=list)),
        migrations.AddField("stagedfile", "neighbours", models.CharField(blank=True, max_length=40)),
        migrations.AddField("origin", "kept_flags", models.TextField(blank=True)),
        migrations.AddField("origin", "options", models.JSONField(null=True)),
        migrations.AddField("origin", "reader", models.PositiveSmallIntegerField(default=0)),
        migrations.AddIndex("origin", models.Index(fields=["study", "reader"], name="origins_by_reader")),
    ]
