"""A file that is sent again is known by its bytes, however it is read."""

import hashlib
from typing import Any

from django.db import migrations

from sigstudy.studies.migrations._forwards import convert

_AT_ONCE = 200


def add_checksums(apps: Any) -> None:
    origin, inks = apps.get_model("uploads", "Origin"), apps.get_model("studies", "Ink").objects
    ids = list(origin.objects.values_list("pk", flat=True))
    for start in range(0, len(ids), _AT_ONCE):
        originals = inks.filter(pk__in=ids[start : start + _AT_ONCE]).values_list("pk", "original")
        rows = [
            origin(pk=pk, checksum=hashlib.blake2b(data, digest_size=16).hexdigest())
            for pk, data in originals
        ]
        origin.objects.bulk_update(rows, ["checksum"])


class Migration(migrations.Migration):
    dependencies = [("uploads", "0009_one_spelling")]

    operations = [convert(add_checksums)]
