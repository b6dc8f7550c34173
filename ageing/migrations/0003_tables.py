"""Fits get their measures by name. Analyses keep their tables, with rounded ages, and lose their pages."""

import json
import math
import struct
from typing import Any

from django.db import connection, migrations

from sigstudy.runs.migrations._tables import Columns, as_columns, read, write
from sigstudy.studies.migrations._forwards import convert

MEASURES = """d_norm delta_t0 mu sigma theta_d theta_f n_strokes snr_db snr_per_stroke snr_budget_db duration size
    strokes_per_s peak_interval in_air_time""".split()  # noqa: SIM905


def name_measures(apps: Any) -> None:
    fits, last = apps.get_model("ageing", "Fit").objects.order_by("pk"), 0
    while batch := list(fits.filter(pk__gt=last).values_list("pk", "summary")[:2000]):
        with connection.cursor() as cursor:
            cursor.executemany(
                "UPDATE ageing_fit SET measures = %s WHERE id = %s",
                [(_named(packed), pk) for pk, packed in batch],
            )
        last = batch[-1][0]


def _named(packed: bytes) -> str:
    values = zip(MEASURES, struct.unpack("<15d", packed), strict=True)
    return json.dumps({name: value for name, value in values if math.isfinite(value)})


def keep_tables(apps: Any) -> None:
    finished = apps.get_model("runs", "Run").objects.filter(state="done", stripped="")
    for run in list(finished.filter(kind="ageing")):
        names = run.tables.filter(name__endswith=".csv").order_by("pk").values_list("name", flat=True)
        tables = {name.removesuffix(".csv"): read(run, name) for name in names}
        inputs = read(run, "inputs")
        _round_ages(tables, inputs)
        _describe(inputs, tables["sessions"], _qualities(apps, run))
        for name, columns in (tables | {"inputs": inputs}).items():
            write(run, name, columns)
        run.tables.filter(format=0).delete()
    for run in list(finished.filter(kind="ageing-cutoffs")):
        write(run, "cutoff_fits", as_columns("cutoff_hz left_out", read(run, "cutoffs")["left_out"]))
        write(run, "cutoffs", read(run, "cutoffs.csv"))
        run.tables.filter(format=0).delete()


def _round_ages(tables: dict[str, Columns], inputs: Columns) -> None:
    """To those of the inputs, which are rounded already."""
    rounded = dict(zip(zip(inputs["subject"], inputs["session"], strict=True), inputs["age"], strict=True))
    sessions, shifts = tables["sessions"], dict[str, float]()
    for row, key in enumerate(zip(sessions["subject"], sessions["session"], strict=True)):
        if rounded[key] is not None:
            shifts.setdefault(key[0], rounded[key] - sessions["age"][row])
        sessions["age"][row] = rounded[key]
    for table in (tables["age_group_subjects"], tables["age_subjects"]):
        table["age"] = [
            round(age + shifts[code], 2) for code, age in zip(table["subject"], table["age"], strict=True)
        ]
    # An estimate may be clipped to another subject's exact age.
    for name in ("estimated_age", "guessed_age"):
        tables["age_subjects"][name] = [round(age, 1) for age in tables["age_subjects"][name]]


def _qualities(apps: Any, run: Any) -> dict[int, str]:
    made = run.settings["fit"]
    fits = apps.get_model("ageing", "Fit").objects.filter(
        signature__study=run.study_id,
        cutoff_hz=made["cutoff_hz"],
        target_snr_db=made["target_snr_db"],
        version=made["extractor_version"],
    )
    return dict(fits.exclude(quality="good").values_list("signature_id", "quality"))


def _describe(inputs: Columns, sessions: Columns, qualities: dict[int, str]) -> None:
    """Adds the columns that pages are drawn from."""
    keys = zip(sessions["subject"], sessions["session"], strict=True)
    compared_as = dict(zip(keys, sessions["compared_as"], strict=True))
    inputs["compared_as"] = [
        compared_as.get(key, key[1]) for key in zip(inputs["subject"], inputs["session"], strict=True)
    ]
    inputs["wave"] = inputs["session_order"]
    inputs["fit"] = [
        reason.removesuffix(" fit") if reason in ("poor fit", "failed fit") else qualities.get(pk, "good")
        for pk, reason in zip(inputs["id"], inputs["left_out"], strict=True)
    ]


class Migration(migrations.Migration):
    dependencies = [("ageing", "0002_measures"), ("runs", "0004_remove_erased")]

    operations = [convert(name_measures), convert(keep_tables)]
