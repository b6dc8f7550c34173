import secrets
import uuid

from django.db import models


class Installation(models.Model):
    """The one row whose name marks this database's automatic backups, so that it never deletes another's."""

    name = models.CharField(max_length=8)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def own_name(cls) -> str:
        return cls.objects.get_or_create(pk=1, defaults={"name": secrets.token_hex(4)})[0].name


class Purge(models.Model):
    """A removal that no automatic backup may outlive. A backup that holds this row was made after it."""

    key = models.UUIDField(primary_key=True, default=uuid.uuid4)
    subject_ids = models.JSONField(null=True)  # none: it concerns every earlier backup

    def __str__(self) -> str:
        return f"purge {self.key}"
