from django.db import migrations, models

STATUSES = [
    *(
        ("ready", "new"),
        ("duplicate", "duplicate"),
        ("no_rate", "rate unknown"),
        ("unassigned", "not assigned"),
    ),
    *(("unmapped", "columns unknown"), ("error", "unreadable"), ("withdrawn", "consent withdrawn")),
    *(("left_out", "left out"), ("table", "table"), ("clutter", "passed over")),
]


class Migration(migrations.Migration):
    dependencies = [("uploads", "0007_task_by_hand")]

    operations = [
        migrations.RenameField("reading", "by_hand", "subject_by_hand"),
        *(
            migrations.AddField("reading", name, models.BooleanField(default=False))
            for name in ("session_by_hand", "kind_by_hand", "kind_unclear", "named_as_copy")
        ),
        migrations.AlterField("reading", "status", models.CharField(choices=STATUSES, max_length=10)),
        migrations.AlterField(
            "stagedfile", "status", models.CharField(blank=True, choices=STATUSES, max_length=10)
        ),
        migrations.AddField("reading", "stated", models.JSONField(default=list)),
        migrations.AddField("stagedfile", "neighbours", models.CharField(blank=True, max_length=40)),
        migrations.AddField("origin", "kept_flags", models.TextField(blank=True)),
        migrations.AddField("origin", "options", models.JSONField(null=True)),
        migrations.AddField("origin", "reader", models.PositiveSmallIntegerField(default=0)),
        migrations.AddField("origin", "declined", models.TextField(blank=True)),
        migrations.AddField("origin", "checksum", models.CharField(blank=True, max_length=32)),
        migrations.AddField("reading", "checksum", models.CharField(blank=True, max_length=32)),
        migrations.AddField("upload", "reader", models.PositiveSmallIntegerField(default=0)),
        migrations.AddIndex("origin", models.Index(fields=["study", "checksum"], name="origins_by_checksum")),
        migrations.AddIndex("origin", models.Index(fields=["study", "reader"], name="origins_by_reader")),
    ]
