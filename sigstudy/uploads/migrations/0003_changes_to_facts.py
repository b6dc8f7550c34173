"""What each upload changed becomes what it stated, so that it can still be undone. Jobs follow their steps."""

import json
import re
import zlib
from collections import defaultdict
from typing import Any

from django.db import migrations

from sigstudy.studies.migrations._forwards import convert

Record = tuple[int, int | None]  # the ids of a subject, and of their session or None

MOVED_STEPS = {
    "adding.check_quality": "flags.check_quality",
    "adding.": "commit.steps.",
    "previewing.": "preview.steps.",
}


def state_facts(apps: Any) -> None:
    fact = apps.get_model("uploads", "Fact")
    for study in apps.get_model("studies", "Study").objects.all():
        filed = study.origins.values_list(
            "upload", "signature__session__subject", "signature__session"
        ).distinct()
        holding = {
            (upload, (subject, each)) for upload, subject, session in filed for each in (session, None)
        }
        # Each is (upload, name, value, implied).
        said: defaultdict[Record, list[tuple[Any, ...]]] = defaultdict(list)
        for upload, record in sorted(holding, key=lambda each: each[0]):
            said[record].append((upload, "", None, True))
        created = set()
        for change in apps.get_model("uploads", "Change").objects.filter(upload__study=study).order_by("pk"):
            record = change.subject_id, change.session_id
            created |= {record} if change.created else set()
            _add_change(said[record], change, (change.upload_id, record) in holding)
        for upload, record, device in _pad_devices(study):
            said[record] = [each for each in said[record] if each[:2] != (upload, "device")]
            said[record] = [each for each in said[record] if each != (upload, "", None, False)]
            said[record].append((upload, "device", device, True))

        sessions = apps.get_model("studies", "Session").objects.filter(subject__study=study)
        by_uploads: dict[bool, list[int]] = {False: [], True: []}
        for record, current in _current_values(study, sessions).items():
            typed = {name for name, value in current.items() if _replayed(said[record], name) != value}
            said[record] = [each for each in said[record] if each[1] not in typed]
            kept_by_hand = any(current[name] is not None for name in typed) or any(
                not each[0] for each in said[record]
            )
            if record in created and not kept_by_hand:
                by_uploads[record[1] is not None].append(record[1] or record[0])
        for records, ids in ((study.subjects, by_uploads[False]), (sessions, by_uploads[True])):
            for start in range(0, len(ids), 500):
                records.filter(pk__in=ids[start : start + 500]).update(by_hand=False)
        fact.objects.bulk_create(
            fact(
                study=study,
                subject_id=who,
                session_id=when,
                upload_id=upload,
                name=name,
                value=value,
                implied=implied,
            )
            for (who, when), facts in said.items()
            for upload, name, value, implied in facts
        )


def _add_change(said: list[tuple[Any, ...]], change: Any, has_signatures: bool) -> None:
    fields = dict(change.fields)
    if births := [fields.pop(name) for name in ("birth_date", "birth_year") if name in fields]:
        fields["birth"] = [next(filter(None, side), None) for side in zip(*births, strict=True)]
    from_a_layout = has_signatures and fields.keys() <= {"offset_days"}
    if not from_a_layout:
        said.append((change.upload_id, "", None, False))
    for name, (before, after) in fields.items():
        if before not in (None, "") and not any(each[1] == name for each in said):
            said.append((None, name, before, False))
        said.append((change.upload_id, name, after, from_a_layout))


def _pad_devices(study: Any) -> list[tuple[int, Record, str]]:
    """Only a session's first signature from the pad was recorded as having set its device."""
    rows = study.origins.filter(upload__title="Signing pad").order_by("pk")
    return [
        (upload, (subject, session), device)
        for upload, subject, session, points in rows.values_list(
            "upload", "signature__session__subject", "signature__session", "signature__ink__points"
        ).iterator(200)
        if (device := json.loads(zlib.decompress(points).partition(b"\n")[0])["recording"]["device"])
    ]


def _current_values(study: Any, sessions: Any) -> dict[Record, dict[str, Any]]:
    """As JSON holds them, with None for what is empty."""
    values: dict[Record, dict[str, Any]] = {}
    for each in study.subjects.all():
        birth = str(each.birth_date) if each.birth_date else each.birth_year
        values[each.pk, None] = {"birth": birth, "sex": each.sex or None, "hand": each.hand or None}
    for each in sessions:
        date = each.date and str(each.date)
        values[each.subject_id, each.pk] = {
            "date": date,
            "offset_days": each.offset_days,
            "device": each.device or None,
        }
    return values


def _replayed(said: list[tuple[Any, ...]], wanted: str) -> Any:
    stated, implied = (
        [value for _, name, value, weak in said if (name, weak) == (wanted, side)] for side in (False, True)
    )
    return [*stated[::-1], *implied, None][0]


def move_jobs(apps: Any) -> None:
    jobs = apps.get_model("runs", "Job").objects
    for job in jobs.filter(run__kind__in=["read-upload", "add-upload"]):
        for old, new in MOVED_STEPS.items():
            job.step, job.give_up = (
                path.replace(f"uploads.{old}", f"uploads.{new}") for path in (job.step, job.give_up)
            )
        job.save()
    for run in apps.get_model("runs", "Run").objects.filter(kind="undo-upload").exclude(state="done"):
        run.jobs.all().delete()
        state = "queued" if run.state == "active" else "waiting"
        run.jobs.create(
            stage=1,
            activity="Starting",
            step="sigstudy.uploads.undo.steps.plan_removal",
            priority=0,
            state=state,
        )


def forget_undone_titles(apps: Any) -> None:
    for upload in apps.get_model("uploads", "Upload").objects.filter(
        state__in=["undone", "discarded"], reason=""
    ):
        upload.title = f"Upload {upload.pk}"
        upload.save()


def unquote_birth_years(apps: Any) -> None:
    """A refusal could show an uploader the year of birth that the study holds."""
    for upload in apps.get_model("uploads", "Upload").objects.filter(tables__refused_count__gt=0):
        upload.tables["refused"] = [
            re.sub(
                r"born in \d+, the subject would be -?\d+", "the subject would be too young or too old", text
            )
            for text in upload.tables["refused"]
        ]
        upload.save()


class Migration(migrations.Migration):
    dependencies = [("uploads", "0002_facts"), ("runs", "0004_remove_erased")]

    operations = [
        convert(state_facts),
        convert(move_jobs),
        convert(forget_undone_titles),
        convert(unquote_birth_years),
    ]
