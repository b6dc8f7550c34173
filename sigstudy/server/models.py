import secrets
import uuid

from django.db import models


class Installation(models.Model):
    """A name for automatic backups. The last row is this installation, restored from those before it."""

    name = models.CharField(max_length=8)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def own_name(cls) -> str:
        """The first has a fixed id, so that two processes that ask at once get the same."""
        last = cls.objects.order_by("pk").last()
        return (last or cls.objects.get_or_create(pk=0, defaults={"name": _new_name()})[0]).name

    @classmethod
    def take_new_name(cls) -> None:
        cls.objects.create(name=_new_name())


def _new_name() -> str:
    return secrets.token_hex(4)


class Purge(models.Model):
    """A removal that no automatic backup may outlive. A backup that holds this row was made after it."""

    key = models.UUIDField(primary_key=True, default=uuid.uuid4)
    subject_ids = models.JSONField(null=True)  # none: it concerns every earlier backup

    def __str__(self) -> str:
        return f"purge {self.key}"
