"""The pad's azimuth counted from 3 o'clock. Every azimuth now counts from 12 o'clock, as tablets' do."""

import json
import zlib
from typing import Any

import numpy as np
from django.db import migrations

from sigstudy.studies.migrations._forwards import convert


def turn_azimuths(apps: Any) -> None:
    inks = apps.get_model("studies", "Ink").objects
    for pk in list(inks.filter(signature__layout="signature_pad").values_list("pk", flat=True)):
        header, _, body = zlib.decompress(inks.values_list("points", flat=True).get(pk=pk)).partition(b"\n")
        if "azimuth" in (channels := json.loads(header)["channels"]):
            values = np.frombuffer(body, "<f8").reshape(len(channels), -1).copy()
            row = channels.index("azimuth")
            values[row] = (values[row] + 90) % 360
            inks.filter(pk=pk).update(points=zlib.compress(header + b"\n" + values.tobytes(), 1))


class Migration(migrations.Migration):
    dependencies = [("studies", "0008_reads_otherwise")]

    operations = [convert(turn_azimuths)]
