"""Scores become .npz files. Evaluations get tidy tables in place of their pages."""

import io
import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db import migrations

from sigstudy.runs.migrations._tables import as_columns, read, write
from sigstudy.studies.migrations._forwards import convert

ROW = np.dtype([("template", "<i4"), ("questioned", "<i8"), ("kind", "u1"), ("score", "<f8")])
TEMPLATE = np.dtype(
    [
        ("subject", "<U64"),
        ("references", "<i4"),
        ("trial", "<i4"),
        ("policy", "<U10"),
        ("step", "<i4"),
        ("days", "<f8"),
    ]
)
FMRS = (0.1, 0.05, 0.01, 0.001)
PROTOCOLS = {"cross-session": "cross-session", "mixed": "mixed sessions", "first": "first signatures"}
COLUMNS = {
    "verification_rates": "matcher forgeries protocol n_subjects n_genuine n_forged eer eer_ci_low eer_ci_high "
    "threshold per_writer_eer "
    + " ".join(f"{name}_at_fmr_{target:g}" for name in ("fnmr", "fmr", "threshold") for target in FMRS),
    "verification_subjects": "matcher forgeries protocol subject n_genuine n_forged eer fmr fnmr",
    "det": "matcher forgeries threshold fmr fnmr",
    "template_ageing": "matcher forgeries template sessions_since_enrolment days n_subjects n_genuine mean_score "
    "threshold fnmr fmr eer eer_ci_low eer_ci_high frozen_at score_p5 score_p25 score_p50 score_p75 score_p95",
    "template_ageing_subjects": "matcher subject sessions_since_enrolment days mean_score",
}


def convert_scores(apps: Any) -> None:
    sets = apps.get_model("verification", "ScoreSet").objects
    sets.exclude(runs__stripped="").delete()  # undo used to leave a removed subject's scores behind
    for pk in list(sets.values_list("pk", flat=True)):
        header, _, rows = bytes(sets.get(pk=pk).data).partition(b"\n")
        listed = json.loads(header)
        templates = [
            (who, len(ids), *rest, math.nan if days is None else days) for who, ids, *rest, days in listed
        ]
        np.savez(
            stream := io.BytesIO(),
            rows=np.frombuffer(rows, ROW),
            templates=np.array(templates, TEMPLATE),
            references=np.array([id for template in listed for id in template[1]], "<i8"),
        )
        sets.filter(pk=pk).update(data=stream.getvalue())


def make_tables(apps: Any) -> None:
    for run in list(
        apps.get_model("runs", "Run").objects.filter(kind="verification", state="done", stripped="")
    ):
        rows = [row for matcher in run.settings["matchers"] for row in _rows(run, matcher)]
        for name, columns in COLUMNS.items():
            write(run, name, as_columns(columns, (row for table, *row in rows if table == name)))
        write(
            run, "verification_not_enrolled", as_columns("subject reason", read(run, "not enrolled").items())
        )
        run.tables.filter(format=0).delete()


def _rows(run: Any, matcher: str) -> Iterator[tuple[Any, ...]]:
    """Each begins with the name of its table."""
    protocol, headline = _protocol(run.settings), run.summary["rates"][matcher]
    subjects, curves = read(run, f"subjects/{matcher}"), read(run, f"curves/{matcher}")
    for kind in (kind for kind in ("skilled", "random") if kind in headline):
        rates, curve = headline[kind], curves[kind]
        points = {point["target"]: point for point in rates["at_fmr"]}
        yield (
            *(
                "verification_rates",
                matcher,
                kind,
                protocol,
                rates["subjects"],
                rates["n_genuine"],
                rates["n_forged"],
            ),
            *(
                rates["eer"],
                *(rates["interval"] or (None, None)),
                rates["threshold"],
                rates["per_writer_eer"],
            ),
            *(points.get(target, {}).get(name) for name in ("fnmr", "fmr", "threshold") for target in FMRS),
        )
        for own in subjects[kind]:
            values = (own[name] for name in ("subject", "n_genuine", "n_forged", "eer", "fmr", "fnmr"))
            yield "verification_subjects", matcher, kind, protocol, *values
        for point in zip(curve["thresholds"], curve["fmr"], curve["fnmr"], strict=True):
            yield "det", matcher, kind, *point
    if ageing := read(run, f"ageing/{matcher}"):
        for step in ageing["steps"]:
            yield (
                *("template_ageing", matcher, ageing["kind"] or ""),
                *(step[name] for name in ("policy", "step", "days", "n_subjects", "n_genuine", "mean_score")),
                *(
                    ageing["threshold"],
                    step["fnmr"],
                    step["fmr"],
                    step["eer"],
                    *(step["interval"] or (None, None)),
                ),
                *(ageing["frozen_at"], *step["quantiles"]),
            )
        for own in ageing["subjects"]:
            for row in zip(own["steps"], own["days"], own["mean_scores"], strict=True):
                yield "template_ageing_subjects", matcher, own["subject"], *row


def _protocol(design: dict[str, Any]) -> str:
    parts = [f"{PROTOCOLS[design['protocol']]} protocol"]
    for noun in ("reference",) if design["protocol"] == "first" else ("reference", "trial"):
        parts.append(f"{design[noun + 's']} {noun}{'s' * (design[noun + 's'] != 1)}")
    return ", ".join(
        parts + ["x, y and time only"] * design["xy_only"] + ["size ignored"] * (not design["fixed_frame"])
    )


class Migration(migrations.Migration):
    dependencies = [("verification", "0002_enrolled_by"), ("runs", "0004_remove_erased")]

    operations = [convert(convert_scores), convert(make_tables)]
