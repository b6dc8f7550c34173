"""Codes, labels and devices get the spelling that uploads now give them, where no other record has it."""

import unicodedata
from typing import Any

from django.db import migrations

from sigstudy.studies.migrations._forwards import convert

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.translate(_INVISIBLE)).split()) or text


def _tidy_all(labels: list[str]) -> list[str]:
    return list(dict.fromkeys(map(_tidy, labels)))


def respell(apps: Any) -> None:
    subjects, sessions = (apps.get_model("studies", name).objects for name in ("Subject", "Session"))
    readings = apps.get_model("uploads", "Reading").objects
    for subject in [each for each in subjects.iterator() if _tidy(each.code) != each.code]:
        if not subjects.filter(study=subject.study_id, code=(code := _tidy(subject.code))).exists():
            readings.filter(upload__study=subject.study_id, subject=subject.code).update(subject=code)
            subjects.filter(pk=subject.pk).update(
                code=code, former_codes=[*subject.former_codes, subject.code]
            )
    for pk, subject, label, device in list(sessions.values_list("pk", "subject", "label", "device")):
        if _tidy(device) != device:
            sessions.filter(pk=pk).update(device=_tidy(device))
        if _tidy(label) != label and not sessions.filter(subject=subject, label=_tidy(label)).exists():
            sessions.filter(pk=pk).update(label=_tidy(label))
    for study in apps.get_model("studies", "Study").objects.all():
        study.session_order = _tidy_all(study.session_order)
        study.save(update_fields=["session_order"])
    for fact in list(apps.get_model("uploads", "Fact").objects.filter(name__in=["device", "session_order"])):
        if (
            fact.value
            and (value := (_tidy if fact.name == "device" else _tidy_all)(fact.value)) != fact.value
        ):
            fact.value = value
            fact.save(update_fields=["value"])


def keep_assignments(apps: Any) -> None:
    """One mark used to stand for all that was assigned in a preview."""
    readings = apps.get_model("uploads", "Reading").objects
    readings.filter(subject_by_hand=True).update(session_by_hand=True, kind_by_hand=True)


class Migration(migrations.Migration):
    dependencies = [("uploads", "0008_readings"), ("studies", "0009_azimuth")]

    operations = [convert(respell), convert(keep_assignments)]
