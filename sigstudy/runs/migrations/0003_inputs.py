"""Each analysis learns who took part, and its inputs lose dates, exact ages and those who had withdrawn."""

import math
from typing import Any

from django.db import migrations
from django.db.models import F
from django.utils import timezone

from sigstudy.runs.migrations._tables import Columns, read, write
from sigstudy.studies.migrations._forwards import convert


def convert_runs(apps: Any) -> None:
    runs = apps.get_model("runs", "Run").objects
    runs.filter(automatic=True).update(default_since=F("created_at"))
    runs.filter(erased=True).update(stripped="erasure")
    runs.filter(study__synthetic=True).update(synthetic=True)
    # Their jobs name steps that are gone. Retry starts such a run afresh.
    unfinished = runs.exclude(kind__endswith="-upload").exclude(state="done")
    apps.get_model("runs", "Job").objects.filter(run__in=unfinished).delete()
    apps.get_model("runs", "ResultTable").objects.filter(run__in=unfinished).exclude(name="inputs").delete()
    error = "sigstudy was upgraded while this was running."
    unfinished.filter(state="active").update(state="cancelled", error=error, finished_at=timezone.now())

    for study in apps.get_model("studies", "Study").objects.all():
        births = dict(study.subjects.values_list("pk", "birth_date"))
        signatures = {
            pk: rest for pk, *rest in study.signatures.values_list("pk", "session__subject", "synthetic")
        }
        for run in list(study.runs.filter(tables__name="inputs")):
            inputs = read(run, "inputs")
            kept = [reason != "consent withdrawn" for reason in inputs["left_out"]]
            inputs = {
                name: [value for value, keep in zip(values, kept, strict=True) if keep]
                for name, values in inputs.items()
                if name not in ("date", "digest")
            }
            now = [signatures.get(pk, (None, study.synthetic)) for pk in inputs["id"]]
            inputs["age"] = _rounded_ages(inputs, births)
            inputs["kind"] = ["genuine" if genuine else "forgery" for genuine in inputs["genuine"]]
            inputs["synthetic"] = [synthetic for _, synthetic in now]
            write(run, "inputs", inputs)
            # A signature may have been moved to another subject since.
            run.subjects.set({*inputs["subject_id"], *(owner for owner, _ in now)} & births.keys())
            run.last_signature, run.synthetic = max(inputs["id"], default=0), any(inputs["synthetic"])
            run.save()


def _rounded_ages(inputs: Columns, births: dict[int, Any]) -> list[float | None]:
    """From the first of the month of birth, and cut to a tenth of a year at the first session."""
    firsts: dict[int, tuple[float, float, float]] = {}
    ages: list[float | None] = []
    for subject, age, day in zip(inputs["subject_id"], inputs["age"], inputs["elapsed_days"], strict=True):
        if math.isnan(age):
            ages.append(None)
            continue
        from_the_first = age + (births[subject].day - 1) / 366 if births.get(subject) else age
        rounded, exact, first_day = firsts.setdefault(
            subject, (math.floor(round(10 * from_the_first, 6)) / 10, age, day)
        )
        ages.append(rounded + (age - exact if math.isnan(day - first_day) else (day - first_day) / 365.25))
    return ages


class Migration(migrations.Migration):
    dependencies = [("runs", "0002_tables"), ("studies", "0003_signatures_and_invitations")]

    operations = [convert(convert_runs)]
